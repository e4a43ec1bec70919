// CASAS logs have no header, and come in these layouts, each with an optional activity at the end:
//
//   2010-11-04 00:03:50.209589 M003 ON
//   2012-07-20 10:38:54.512364 M003 Bedroom Bed ON
//   2015-10-22 20:09:08.405201 OfficeADesk ON Control4-Motion
//   2012-07-20,10:38:54.512364,OutsideDoor,ON
#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "clients/import/formats.h"
#include "clients/import/states.h"
#include "clients/import/words.h"

namespace hearth::clients {
namespace {

class CasasRow {
 public:
  // Returns why the cells are no such row, or nothing. With `spaced`, a space also parts two cells.
  std::string_view Parse(Cells cells, bool spaced, DateOrder order) {
    text_.clear();
    for (const std::string_view cell : cells) {
      if (!cell.empty()) (text_ += cell) += '\t';
    }
    // No-break spaces, as in a log that was copied from a web page.
    if (text_.find('\xA0') != std::string::npos) absl::StrReplaceAll({{"\u00A0", " "}}, &text_);
    std::string_view rest = text_;
    const std::optional<Moment> found = ConsumeStamp(rest, order).value_or(Stamp{}).Whole();
    if (!found || !(rest.starts_with(' ') || rest.starts_with('\t'))) {
      return "does not start with a date and time";
    }
    moment = *found;
    words_.clear();
    while (!(rest = Trimmed(rest)).empty()) {
      const auto end =
          std::ranges::find_if(rest, [&](char c) { return c == '\t' || (spaced && c == ' '); });
      words_.emplace_back(rest.begin(), end);
      rest.remove_prefix(words_.back().size());
    }
    if (words_.size() < 2) return "has no sensor and value";
    fields = {};
    const auto type = std::ranges::find_if(words_, IsSensorType);
    if (type - words_.begin() >= 2 && type != words_.end()) {
      fields[kSensor] = words_[0];
      fields[kValue] = *std::prev(type);
      fields[kKind] = *type;
      if (type - words_.begin() == 4) fields[kLocation] = words_[1];
      return {};
    }
    if (IsSensorCode(words_[0])) {
      const bool has_rooms = words_.size() > 3 && !IsValue(words_[1]) && !IsActivityMark(words_[3]);
      fields[kSensor] = words_[0];
      fields[kValue] = words_[has_rooms ? 3 : 1];
      if (has_rooms) fields[kLocation] = words_[1];
      return {};
    }
    // A name may have spaces, and may end in a number.
    auto value =
        spaced ? std::find_if(words_.begin() + 1, words_.end(), IsStateWord) : words_.end();
    if (value == words_.end()) value = words_.begin() + 1;
    fields[kLocation] = {words_.front().begin(), std::prev(value)->end()};
    fields[kValue] = *value;
    if (IsOneOf(*value, {"OPEN", "CLOSE", "CLOSED"})) fields[kKind] = "contact";
    return {};
  }

  // Whether what was parsed is a sensor, its value and at most an activity. It is not in a
  // sentence, or in a table that has further states or numbers.
  bool IsPlain() const {
    if (fields[kKind].starts_with("Control4-")) return true;
    const auto value = std::ranges::find(words_, fields[kValue].data(), &std::string_view::data);
    const std::span after(value + 1, words_.end());
    if (!IsValue(*value) || std::ranges::any_of(after, IsStateWord)) return false;
    if (!fields[kSensor].empty()) return true;
    constexpr int kMostWordsInName = 4;
    const std::string_view name = fields[kLocation];
    return value - words_.begin() <= kMostWordsInName && !ParseState(name) &&
           !absl::ascii_isdigit(name.front()) && name.find_first_of("[]:=|\"") == name.npos &&
           !HasWord(name, {"info", "debug", "warn", "warning", "error", "changed", "from"}) &&
           std::ranges::none_of(after, IsReading);
  }

  Moment moment;
  RowReader::Fields fields;

 private:
  static bool IsValue(std::string_view word) {
    return absl::ascii_isdigit(word.back()) || ParseState(word).has_value();
  }
  static bool IsStateWord(std::string_view word) {
    return !absl::ascii_isdigit(word.front()) && ParseState(word) &&
           !absl::EqualsIgnoreCase({word.data(), word.size()}, "motion");
  }
  static bool IsSensorType(std::string_view word) { return word.starts_with("Control4-"); }
  static bool IsActivityMark(std::string_view word) { return word == "begin" || word == "end"; }

  std::string text_;
  std::vector<std::string_view> words_;
};

}  // namespace

bool IsCasasRow(Cells cells, bool spaced, DateOrder order) {
  CasasRow row;
  if (!row.Parse(cells, spaced, order).empty() || !row.IsPlain()) return false;
  // "1,0,0" after a time is a table with a column for each sensor.
  return !row.fields[kSensor].empty() || ParseState(row.fields[kValue]);
}

bool IsAtCasasLog(Lines& lines, char delimiter, DateOrder order) {
  CasasRow row;
  int lead = 0;
  std::string_view line;
  for (int i = 0; i < kSampleLines && lines.Next(line); ++i) {
    TableReader table(lines, delimiter);
    table.Split(line);
    if (table.cells().empty() || IsComment(line)) continue;
    lead +=
        row.Parse(table.cells(), delimiter == kAligned, order).empty() && row.IsPlain() ? 1 : -1;
  }
  return lead > 0;
}

void ReadCasasLog(Lines& lines, char delimiter, const ReadOptions& options, RowReader& reader) {
  reader.SetColumns({.format = Format::kCasas, .kind_is_attribute = true});
  lines.Stream();
  CasasRow row;
  for (TableReader table(lines, delimiter); table.Next();) {
    const Cells cells = table.cells();
    if (cells.empty() || IsComment(cells.front())) {
      reader.Skip(cells.empty() ? kSkippedBlank : kSkippedTitle, table.line());
    } else if (const std::string_view why =
                   row.Parse(cells, delimiter == kAligned, options.date_order);
               !why.empty()) {
      reader.Unreadable(fmt::format("{} {}", Excerpt(fmt::to_string(fmt::join(cells, " "))), why),
                        table.line());
    } else {
      reader.AddFields(row.fields, row.moment, table.line());
    }
  }
}

}  // namespace hearth::clients
