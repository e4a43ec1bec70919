#include "clients/import/table.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "home/devices/vocabulary.h"

namespace hearth::clients {
namespace {

// Where each column is, or nothing if one is missing.
std::vector<size_t> FindNamedColumns(Cells header,
                                     const std::vector<std::vector<std::string>>& columns) {
  std::vector<size_t> found;
  for (const std::vector<std::string>& keys : columns) {
    auto cell = header.end();
    for (const std::string& key : keys) {
      if (cell == header.end()) cell = std::ranges::find(header, key, ColumnKey);
    }
    if (cell == header.end()) return {};
    found.push_back(cell - header.begin());
  }
  return found;
}

}  // namespace

bool TableReader::Next() {
  std::string_view line;
  if (!lines_.Next(line)) return false;
  line_ = lines_.number();
  Split(line, /*may_continue=*/!IsComment(line));
  return lines_.status().ok();
}

void TableReader::Split(std::string_view line) { Split(line, /*may_continue=*/false); }

void TableReader::Split(std::string_view line, bool may_continue) {
  cells_.clear();
  if (delimiter_ == kAligned) {
    while (!(line = Trimmed(line)).empty()) {
      cells_.push_back(line.substr(0, std::min(line.find('\t'), line.find("  "))));
      line.remove_prefix(cells_.back().size());
    }
  } else if (line.find('"') != std::string_view::npos) {
    if (!SplitSimplyQuoted(line)) SplitQuoted(line, may_continue);
  } else {
    for (size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
      end = line.find(delimiter_);
      cells_.push_back(Trimmed(line.substr(0, end)));
    }
  }
  width_before_ = std::exchange(width_, cells_.size());
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

// Many programs quote every cell. Unless a cell holds a quote or a line break, it needs no copy.
bool TableReader::SplitSimplyQuoted(std::string_view line) {
  while (true) {
    size_t end = 0;
    if (line.starts_with('"')) {
      const size_t close = line.find('"', 1);
      if (close == std::string_view::npos) return false;
      end = close + 1;
      if (end < line.size() && line[end] != delimiter_) return false;
      cells_.push_back(line.substr(1, close - 1));
    } else {
      end = std::min(line.find(delimiter_), line.size());
      cells_.push_back(Trimmed(line.substr(0, end)));
      if (cells_.back().find('"') != std::string_view::npos) return false;
    }
    if (end == line.size()) return true;
    line.remove_prefix(end + 1);
  }
}

void TableReader::SplitQuoted(std::string_view line, bool may_continue) {
  struct Parsed {
    std::vector<std::string>& cells;
    std::ptrdiff_t count = 0;
    bool ended = false;
  } parsed{unquoted_};
  const auto on_cell = [](void* text, size_t size, void* context) {
    Parsed& row = *static_cast<Parsed*>(context);
    if (row.count == std::ssize(row.cells)) row.cells.emplace_back();
    row.cells[row.count++] = std::string_view(static_cast<const char*>(text), size);
  };
  const auto on_row = [](int, void* context) { static_cast<Parsed*>(context)->ended = true; };
  csv_parser parser;
  csv_init(&parser, 0);
  csv_set_delim(&parser, delimiter_);
  for (size_t size = line.size();; size += line.size() + 1) {
    csv_parse(&parser, line.data(), line.size(), on_cell, on_row, &parsed);
    csv_parse(&parser, "\n", 1, on_cell, on_row, &parsed);
    if (parsed.ended || !may_continue) break;
    if (size > kMaxLineBytes || !lines_.Next(line)) {
      lines_.Fail(fmt::format("line {} opens a quote that is not closed", line_));
      break;
    }
  }
  csv_fini(&parser, on_cell, on_row, &parsed);
  csv_free(&parser);
  cells_.assign(unquoted_.begin(), unquoted_.begin() + parsed.count);
  for (std::string_view& cell : cells_) {
    // ="007" keeps a spreadsheet from reading a number.
    if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"')) {
      cell = cell.substr(2, cell.size() - 3);
    }
  }
}

std::optional<char> DelimiterWhere(Lines& lines, std::string_view line,
                                   const std::function<bool(Cells)>& test) {
  for (const char delimiter : kDelimiters) {
    TableReader table(lines, delimiter);
    table.Split(line);
    if (test(table.cells())) return delimiter;
  }
  return std::nullopt;
}

bool IsRule(Cells cells) {
  return !cells.empty() && cells.back().size() > 1 &&
         std::ranges::all_of(cells, [](std::string_view cell) {
           return cell.find_first_not_of("-=:+ \t") == std::string_view::npos;
         });
}

bool IsComment(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

std::string ColumnKey(std::string_view name) {
  return absl::StrJoin(WordsOfName(FoldName(TidyName(name.substr(0, name.find_first_of("(["))))),
                       "");
}

absl::Status ReadUnderHeader(Lines& lines, std::string_view wanted,
                             const std::function<bool(Cells)>& is_header,
                             const std::function<absl::Status(const TableReader&)>& visit) {
  std::optional<char> delimiter;
  for (std::string_view line; !delimiter && lines.number() < kSampleLines && lines.Next(line);) {
    delimiter = DelimiterWhere(lines, line, is_header);
  }
  if (!delimiter) {
    lines.Fail(fmt::format("no header names the columns {}", wanted));
    return lines.status();
  }
  lines.Stream();
  for (TableReader table(lines, *delimiter); table.Next();) {
    const Cells cells = table.cells();
    if (cells.empty() || IsRule(cells) || (cells.size() == 1 && IsComment(cells[0]))) continue;
    if (const absl::Status status = visit(table); !status.ok()) {
      lines.Fail(fmt::format("line {} {}", table.line(), std::string(status.message())));
    }
  }
  return lines.status();
}

absl::StatusOr<std::string> TidyCell(Cells cells, size_t column) {
  std::string cell = column < cells.size() ? TidyName(Trimmed(cells[column])) : "";
  if (DecodedCleanly(cell)) return cell;
  return absl::InvalidArgumentError("is not UTF-8; save the file as CSV UTF-8");
}

absl::StatusOr<std::vector<TableRow>> ReadSmallTable(
    const std::string& path, const std::vector<std::vector<std::string>>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::vector<std::string>& keys : columns) names.push_back(keys.front());
  std::vector<size_t> found;
  const auto is_header = [&](Cells cells) {
    return !(found = FindNamedColumns(cells, columns)).empty();
  };
  std::vector<TableRow> rows;
  const auto add = [&](const TableReader& table) -> absl::Status {
    TableRow& row = rows.emplace_back(TableRow{.line = table.line()});
    for (const size_t column : found) {
      ASSIGN_OR_RETURN(row.cells.emplace_back(), TidyCell(table.cells(), column));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ForEachText({.name = path, .max_bytes = kSmallTableBytes}, [&](Lines& lines) {
    return ReadUnderHeader(lines, absl::StrJoin(names, ", "), is_header, add);
  }));
  return rows;
}

}  // namespace hearth::clients
