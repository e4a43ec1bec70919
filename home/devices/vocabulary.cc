#include "home/devices/vocabulary.h"

#include <algorithm>
#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "home/devices/vocabulary_table.h"

namespace hearth {
namespace {

// As in "salle à manger", with room to spare.
constexpr size_t kMostWordsInTerm = 4;
// Shorter terms would be found inside too many words.
constexpr size_t kShortestPart = 3;
constexpr size_t kLongestCompound = 40;

std::string WithoutAccents(std::string_view text) {
  return absl::StrReplaceAll(
      std::string(text),
      {{"ä", "a"},     {"ö", "o"},     {"ü", "u"},     {"ß", "ss"},   {"Ä", "A"}, {"Ö", "O"},
       {"Ü", "U"},     {"à", "a"},     {"â", "a"},     {"ç", "c"},    {"é", "e"}, {"è", "e"},
       {"ê", "e"},     {"ë", "e"},     {"î", "i"},     {"ï", "i"},    {"ô", "o"}, {"ù", "u"},
       {"û", "u"},     {"À", "A"},     {"É", "E"},     {"È", "E"},    {"Ê", "E"}, {"’", "'"},
       {"\u0300", ""}, {"\u0301", ""}, {"\u0302", ""}, {"\u0308", ""}});
}

const Term* LookUp(std::string_view spelling) {
  static const auto* const kTerms = [] {
    auto* terms = new absl::flat_hash_map<std::string, Term>;
    for (const auto& [term, english, german, french] : kVocabulary) {
      for (const std::string_view words : {english, german, french}) {
        const std::string listed(words);
        // Hubs write "ü" as "u" or as "ue".
        const std::string spelled_out =
            absl::StrReplaceAll(listed, {{"ä", "ae"}, {"ö", "oe"}, {"ü", "ue"}});
        for (const std::string& plain : {WithoutAccents(listed), WithoutAccents(spelled_out)}) {
          for (const auto word : absl::StrSplit(plain, ' ', absl::SkipEmpty()))
            terms->emplace(word, term);
        }
      }
    }
    return terms;
  }();
  const auto found = kTerms->find(absl::string_view(spelling.data(), spelling.size()));
  return found == kTerms->end() ? nullptr : &found->second;
}

const Term* LookUpWithPlural(std::string_view word) {
  const Term* term = LookUp(word);
  if (term != nullptr || word.size() <= kShortestPart || !word.ends_with('s')) return term;
  return LookUp(word.substr(0, word.size() - 1));
}

// The terms that make up the whole of a word, with the "s" or "n" that German puts between them.
// None if any of it is left over, so there is no hall in "marshall".
std::vector<Term> PartsOfCompound(std::string_view word) {
  if (word.size() > kLongestCompound) return {};
  // The terms from each letter to the end.
  std::vector<std::optional<std::vector<Term>>> from(word.size() + 1);
  from.back().emplace();
  for (size_t start = word.size(); start-- > 0;) {
    for (size_t end = word.size(); end >= start + kShortestPart && !from[start]; --end) {
      const std::optional<std::vector<Term>>& rest = from[end];
      if (!rest) continue;
      const std::string_view part = word.substr(start, end - start);
      const Term* term = LookUpWithPlural(part);
      if (term == nullptr && part.size() > kShortestPart && part.ends_with('n') && !rest->empty()) {
        term = LookUp(part.substr(0, part.size() - 1));
      }
      if (term == nullptr) continue;
      std::vector<Term>& parts = from[start].emplace(*rest);
      parts.insert(parts.begin(), *term);
    }
  }
  return from.front().value_or(std::vector<Term>());
}

bool IsCode(std::string_view word) {
  return word.size() < kShortestPart || std::ranges::all_of(word, absl::ascii_isxdigit);
}

// Appends the meaning of the first of `words`, and returns how many of them that took.
size_t ReadTerm(std::span<const std::string> words, std::vector<Term>& terms) {
  for (size_t count = std::min(words.size(), kMostWordsInTerm); count > 0; --count) {
    const std::string joined = absl::StrJoin(words.first(count), "");
    if (const Term* term = LookUpWithPlural(joined)) {
      terms.push_back(*term);
      return count;
    }
  }
  if (words.size() > 2 && words[1] == "s") {  // "Mum's bedroom".
    terms.push_back({Sense::kFiller});
    return 2;
  }
  const std::vector<Term> parts = PartsOfCompound(words.front());
  terms.insert(terms.end(), parts.begin(), parts.end());
  if (parts.empty()) terms.push_back({IsCode(words.front()) ? Sense::kCode : Sense::kUnknown});
  return 1;
}

// The letters in an address such as 0x00158d0001bed4 spell nothing.
std::string WithoutAddresses(std::string text) {
  constexpr ptrdiff_t kShortestAddress = 8;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), absl::ascii_isxdigit);
    if (end - at >= kShortestAddress && std::any_of(at, end, absl::ascii_isdigit)) {
      std::fill(at, end, '0');
    }
    at = end == at ? at + 1 : end;
  }
  return text;
}

}  // namespace

std::vector<Term> TermsOf(std::string_view text) {
  const std::vector<std::string> words = WordsOfName(WithoutAddresses(WithoutAccents(text)));
  std::vector<Term> terms;
  for (size_t i = 0; i < words.size();) i += ReadTerm(std::span(words).subspan(i), terms);
  return terms;
}

std::string PlainSpelling(std::string_view text) {
  return absl::StrJoin(WordsOfName(WithoutAccents(text)), "");
}

std::string_view CanonicalRoom(std::string_view text) {
  const std::string spelled = PlainSpelling(text);
  const Term* term = LookUp(spelled);
  if (spelled == "garden") return kGarden;
  return term != nullptr && term->sense == Sense::kRoom ? term->room : "";
}

std::vector<std::string> WordsOfName(std::string_view name) {
  const auto in_word = [](unsigned char c) { return absl::ascii_isalnum(c) || c > 0x7F; };
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!in_word(c)) continue;
    const char before = i > 0 ? name[i - 1] : ' ';
    const char after = i + 1 < name.size() ? name[i + 1] : ' ';
    if (!in_word(before) || absl::ascii_isdigit(before) != absl::ascii_isdigit(c) ||
        (absl::ascii_isupper(c) && (absl::ascii_islower(before) || absl::ascii_islower(after)))) {
      words.emplace_back();
    }
    words.back() += absl::ascii_tolower(c);
  }
  return words;
}

}  // namespace hearth
