#include "clients/import/json_records.h"

#include <fmt/format.h>

namespace hearth::clients {

bool IsAtJsonArray(Lines& lines) {
  const Lines::Position start = lines.position();
  std::string_view text;
  lines.NextPiece(text);
  lines.Seek(start);
  const size_t first = text.find_first_not_of(" \t\n[],");
  return Trimmed(text).starts_with('[') && (first == std::string_view::npos || text[first] == '{');
}

JsonRecords::JsonRecords(Lines& lines)
    : lines_(lines), is_array_(IsAtJsonArray(lines)), reached_line_(lines.number() + 1) {}

bool JsonRecords::Next(std::string_view& record) {
  const bool found = is_array_ ? NextInArray() : lines_.Next(record);
  record = is_array_ ? object_ : Trimmed(record);
  if (!is_array_) line_ = lines_.number();
  return found;
}

// Only finds where an object ends. The parser judges what is in it.
bool JsonRecords::NextInArray() {
  continues_list_ = open_arrays_ > 1;
  object_.clear();
  int depth = 0;
  bool quoted = false;
  bool escaped = false;
  while (!rest_.empty() || lines_.NextPiece(rest_)) {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') ++reached_line_;
    if (depth == 0 && c != '{') {
      if (c == '[') ++open_arrays_;
      if (c == ']') continues_list_ = false;
      if (c == ']' ? open_arrays_-- > 0
                   : c == '[' || c == ',' || c == ' ' || c == '\t' || c == '\n')
        continue;
      return lines_.Fail(fmt::format("line {} is not part of an array of objects", reached_line_));
    }
    if (depth == 0) line_ = reached_line_;
    if ((object_ += c).size() > kMaxLineBytes) {
      return lines_.Fail(
          fmt::format("the object on line {} is longer than {} KB", line_, kMaxLineBytes >> 10));
    }
    if (c == '"' && !escaped) quoted = !quoted;
    escaped = c == '\\' && !escaped;
    if (!quoted && c == '{') ++depth;
    if (!quoted && c == '}' && --depth == 0) return true;
  }
  return depth + open_arrays_ > 0 && lines_.Fail("it is cut short: its array is not closed");
}

}  // namespace hearth::clients
