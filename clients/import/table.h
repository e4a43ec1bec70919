// Delimited tables, as people and spreadsheets save them.
//
//   ASSIGN_OR_RETURN(const auto rows, ReadSmallTable(path, {{"resident", "id"}, {"group"}}));
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/import/text.h"

namespace hearth::clients {

using Cells = std::span<const std::string_view>;

inline constexpr std::string_view kDelimiters = ",;\t|";
// In place of a delimiter: columns that are lined up by tabs, or by two spaces or more.
inline constexpr char kAligned = '\0';
// How far down a header is looked for, and how many rows show what its columns hold.
inline constexpr int kSampleLines = 300;

class TableReader {
 public:
  TableReader(Lines& lines, char delimiter) : lines_(lines), delimiter_(delimiter) {}

  // False at the end, or after an error, which the lines hold.
  bool Next();
  // Splits one line by itself, even if it leaves a quote open.
  void Split(std::string_view line);

  // Without the empty cells at the end, so none for a blank row. They last until the next call.
  Cells cells() const { return cells_; }
  // Where the row starts.
  int64_t line() const { return line_; }
  char delimiter() const { return delimiter_; }
  // The text stops in this row, which has fewer cells than the row before.
  bool cut_short() const { return width_ < width_before_ && lines_.unended(); }

 private:
  void Split(std::string_view line, bool may_continue);
  bool SplitSimplyQuoted(std::string_view line);
  void SplitQuoted(std::string_view line, bool may_continue);

  Lines& lines_;
  char delimiter_;
  int64_t line_ = 0;
  // With the empty cells.
  size_t width_ = 0;
  size_t width_before_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unquoted_;
};

// The delimiter that splits `line` into cells which pass the test.
std::optional<char> DelimiterWhere(Lines& lines, std::string_view line,
                                   const std::function<bool(Cells)>& test);

// A row of dashes under a header.
bool IsRule(Cells cells);
// Starts with "#" or "//", or is the fence around pasted text.
bool IsComment(std::string_view line);

// "sensorid" for "Sensor ID", "sensor_id" and "SensorId (hex)".
std::string ColumnKey(std::string_view name);

// Visits the rows under the first line that passes for the header, but for blank rows, rules and
// comments. `wanted` says what a header names. A visitor's error follows the words "line 7".
absl::Status ReadUnderHeader(Lines& lines, std::string_view wanted,
                             const std::function<bool(Cells)>& is_header,
                             const std::function<absl::Status(const TableReader&)>& visit);
// For such a visitor. Empty past the end of the row.
absl::StatusOr<std::string> TidyCell(Cells cells, size_t column);

inline constexpr int64_t kSmallTableBytes = 64 << 20;

struct TableRow {
  int64_t line = 0;
  // One for each column that was asked for, tidied. Empty where the row has nothing.
  std::vector<std::string> cells;
};

// Reads up to 64 MB. Each column is given as the ColumnKeys that it may have. Rows above the header
// and blank rows are left out.
absl::StatusOr<std::vector<TableRow>> ReadSmallTable(
    const std::string& path, const std::vector<std::vector<std::string>>& columns);

}  // namespace hearth::clients
