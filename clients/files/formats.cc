#include "clients/files/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "proto/status_macros.h"

namespace hearth::clients {
namespace {

struct Layout {
  enum Kind { kTable, kLog, kJson } kind;
  char delimiter = kAligned;
  // The header's line, or the first row's.
  Lines::Position start;
};

bool StartsWithStamp(std::string_view line) {
  line = Trimmed(line);
  if (line.starts_with('"')) line.remove_prefix(1);
  return ConsumeStamp(line, DateOrder::kAny).has_value();
}

absl::StatusOr<Layout> FindLayout(Lines& lines, const ReadOptions& options) {
  // The first line with a date, since a log's first rows may be garbled.
  std::optional<Lines::Position> dated;
  std::string first_text;
  std::string_view line;
  for (Lines::Position at = lines.position(); at.number < kSampleLines && lines.Next(line);
       at = lines.position()) {
    const std::string_view text = Trimmed(line);
    if (text.empty()) continue;
    if (first_text.empty()) first_text = text;
    if (text.starts_with('{') || text.starts_with("[{")) return Layout{Layout::kJson, kAligned, at};
    const auto is_header = [&](Cells cells) { return IsHeader(cells, options.columns); };
    if (const std::optional<char> delimiter = DelimiterWhere(lines, line, is_header)) {
      return Layout{Layout::kTable, *delimiter, at};
    }
    TableReader aligned(lines, kAligned);
    aligned.Split(line);
    if (is_header(aligned.cells())) return Layout{Layout::kTable, kAligned, at};

    if (!dated && StartsWithStamp(line)) dated = at;
    if (!dated || !options.columns.empty()) continue;
    const auto is_row = [&](Cells cells) { return IsCasasRow(cells, false, options.date_order); };
    // Logs mix tabs with spaces, unless a spreadsheet has put quotes around the cells.
    const std::optional<char> delimiter = DelimiterWhere(lines, line, is_row);
    if (delimiter && (delimiter != '\t' || text.ends_with('"'))) {
      return Layout{Layout::kLog, *delimiter, *dated};
    }
    if (IsCasasRow(aligned.cells(), true, options.date_order)) {
      return Layout{Layout::kLog, kAligned, *dated};
    }
  }
  const std::string why =
      first_text.empty() ? "it is empty"
      : first_text.find('\0') != std::string::npos
          ? "it is not text; save it as CSV, or give its --encoding, such as UTF-16LE"
          : fmt::format(
                "no header names a time and a location or sensor, as \"resident,time,location\" "
                "does; it starts with {}. Add a header, or name its columns, as in --columns "
                "time=When,location=Where",
                Excerpt(first_text));
  return absl::NotFoundError(fmt::format("{}: {}", lines.name(), why));
}

// A title may list the sensors' names: [ 5]  'Hall-Toilet door'
void ReadTitle(Lines& lines, Lines::Position end, RowReader& reader) {
  lines.Seek({});
  for (std::string_view line; lines.number() < end.number && lines.Next(line);) {
    reader.Skip(Trimmed(line).empty() ? kSkippedBlank : kSkippedTitle, lines.number());
    const size_t open = line.find('[');
    const size_t close = line.find(']', open);
    const size_t first = line.find('\'', close);
    const size_t last = line.rfind('\'');
    if (first >= last) continue;
    reader.NameCode(std::string(Trimmed(line.substr(open + 1, close - open - 1))),
                    std::string(line.substr(first + 1, last - first - 1)));
  }
}

// Tabs that only line columns up come in runs, under a header that is underlined.
bool IsLinedUp(Lines& lines, const Layout& layout) {
  std::string_view header;
  const bool has_runs = layout.delimiter == '\t' && lines.Next(header) &&
                        header.find("\t\t") != std::string_view::npos;
  TableReader table(lines, kAligned);
  const bool lined_up = has_runs && table.Next() && IsRule(table.cells());
  lines.Seek(layout.start);
  return lined_up;
}

absl::Status ReadTable(Lines& lines, const Layout& layout, const ReadOptions& options,
                       RowReader& reader) {
  TableReader table(lines, IsLinedUp(lines, layout) ? kAligned : layout.delimiter);
  table.Next();
  std::vector<std::string> header(table.cells().begin(), table.cells().end());
  const Lines::Position body = lines.position();
  Sample sample;
  for (int i = 0; i < kSampleLines && table.Next(); ++i) {
    if (table.cells().size() < 2 || IsRule(table.cells())) continue;
    std::vector<std::string>& row = sample.emplace_back();
    for (const std::string_view cell : table.cells()) row.emplace_back(Trimmed(cell));
  }
  ASSIGN_OR_RETURN(Columns columns, ChooseColumns(std::move(header), sample, options.columns));
  reader.SetColumns(std::move(columns));
  lines.Seek(body);
  lines.Stream();
  while (table.Next()) reader.AddRow(table.cells(), table.line());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FileRows> ReadRows(Lines& lines, const ReadOptions& options, Spool& spool) {
  ASSIGN_OR_RETURN(const Layout layout, FindLayout(lines, options));
  RowReader reader(lines, options, spool);
  ReadTitle(lines, layout.start, reader);
  absl::Status status;
  switch (layout.kind) {
    case Layout::kTable:
      status = ReadTable(lines, layout, options, reader);
      break;
    case Layout::kJson:
      status = ReadJsonLines(lines, options, reader);
      break;
    case Layout::kLog:
      ReadCasasLog(lines, layout.delimiter, options, reader);
      break;
  }
  if (status.ok()) return std::move(reader).Finish();
  return absl::NotFoundError(fmt::format("{}: {}", lines.name(), std::string(status.message())));
}

}  // namespace hearth::clients
