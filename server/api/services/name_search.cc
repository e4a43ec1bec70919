#include "server/api/services/name_search.h"

#include <unicode/translit.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

// As it would be typed in a hurry: "Zoë O’Brien" is "zoe obrien".
std::string PlainSpelling(std::string text) {
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    UErrorCode error = U_ZERO_ERROR;
    thread_local const std::unique_ptr<const icu::Transliterator> to_plain(
        icu::Transliterator::createInstance("NFKD; [:Mn:] Remove; Latin-ASCII; Upper; Lower",
                                            UTRANS_FORWARD, error));
    icu::UnicodeString wide = icu::UnicodeString::fromUTF8(text);
    to_plain->transliterate(wide);
    text.clear();
    wide.toUTF8String(text);
  }
  std::erase_if(text, [](char c) { return c == '\'' || c == '`' || c == '.' || c == ','; });
  return absl::AsciiStrToLower(text);
}

}  // namespace

absl::StatusOr<NameSearch> NameSearch::For(const std::string& query) {
  RETURN_IF_ERROR(CheckLine("the search", query));
  NameSearch search;
  search.words_ =
      std::vector<std::string>(absl::StrSplit(PlainSpelling(query), ' ', absl::SkipEmpty()));
  return search;
}

bool NameSearch::Finds(const v1::Resident& resident) const {
  if (words_.empty()) return true;
  const auto has_words = [&](const std::string& text) {
    const std::string plain = PlainSpelling(text);
    return std::ranges::all_of(
        words_, [&](const std::string& word) { return plain.find(word) != std::string::npos; });
  };
  return has_words(resident.display_name()) || has_words(resident.id());
}

}  // namespace hearth::server
