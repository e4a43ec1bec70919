#include "clients/import/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/status_macros.h"
#include "clients/import/json_records.h"

namespace hearth::clients {
namespace {

struct Layout {
  enum Kind { kTable, kLog, kOpenHab, kJson } kind;
  char delimiter = kAligned;
  // The header's line, or the first row's.
  Lines::Position start;
};

bool StartsWithStamp(std::string_view line) {
  line = Trimmed(line);
  line.remove_prefix(std::min(line.find_first_not_of("\",;|\t"), line.size()));
  return ConsumeStamp(line, DateOrder::kAny).has_value();
}

absl::StatusOr<Layout> FindLayout(Lines& lines, const ReadOptions& options) {
  // The first line with a date, since a log's first rows may be garbled.
  std::optional<Lines::Position> dated;
  bool may_be_log = options.columns.empty();
  std::string first_text;
  if (IsAtJsonArray(lines)) return Layout{Layout::kJson};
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
    if (!dated || !may_be_log) continue;
    if (IsOpenHabEntry(line)) return Layout{Layout::kOpenHab, kAligned, *dated};
    const auto is_row = [&](Cells cells) { return IsCasasRow(cells, false, options.date_order); };
    // Logs mix tabs with spaces, unless a spreadsheet has put quotes around the cells.
    std::optional<char> delimiter = DelimiterWhere(lines, line, is_row);
    if (!delimiter || (delimiter == '\t' && !text.ends_with('"'))) {
      if (!IsCasasRow(aligned.cells(), true, options.date_order)) continue;
      delimiter = kAligned;
    }
    const Lines::Position next = lines.position();
    lines.Seek(*dated);
    may_be_log = IsAtCasasLog(lines, *delimiter, options.date_order);
    if (may_be_log) return Layout{Layout::kLog, *delimiter, *dated};
    lines.Seek(next);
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

// From the header that `table` is at, and the rows below it.
absl::StatusOr<Columns> ColumnsBelow(Lines& lines, TableReader& table, const ReadOptions& options) {
  std::vector<std::string> header(table.cells().begin(), table.cells().end());
  lines.Stream(false);
  const Lines::Position body = lines.position();
  Sample sample;
  for (int i = 0; i < kSampleLines && table.Next(); ++i) {
    const Cells cells = table.cells();
    if (cells.size() < 2 || IsRule(cells)) continue;
    if (!sample.empty() && IsHeader(cells, options.columns)) break;
    std::vector<std::string>& row = sample.emplace_back();
    for (const std::string_view cell : cells) row.emplace_back(Trimmed(cell));
  }
  lines.Seek(body);
  lines.Stream();
  return ChooseColumns(std::move(header), sample, options.columns);
}

// What is settled once for a whole file.
bool ReadAlike(const Columns& a, const Columns& b) {
  const auto is_special = [](Format f) {
    return f == Format::kHomeAssistant || f == Format::kInflux || f == Format::kExport;
  };
  return a.Has(kResident) == b.Has(kResident) &&
         (a.format == b.format || (!is_special(a.format) && !is_special(b.format)));
}

absl::Status ReadTable(Lines& lines, const Layout& layout, const ReadOptions& options,
                       RowReader& reader) {
  TableReader table(lines, IsLinedUp(lines, layout) ? kAligned : layout.delimiter);
  table.Next();
  ASSIGN_OR_RETURN(Columns columns, ColumnsBelow(lines, table, options));
  reader.SetColumns(std::move(columns));
  while (table.Next()) {
    if (reader.AddRow(table.cells(), table.line(), table.cut_short())) continue;
    // Files that were joined may each have their own columns.
    const int64_t line = table.line();
    reader.Skip(kSkippedTitle, line);
    absl::StatusOr<Columns> next = ColumnsBelow(lines, table, options);
    if (next.ok() && ReadAlike(*next, reader.columns())) {
      reader.SetColumns(*std::move(next));
    } else {
      lines.Fail(fmt::format("line {} starts another kind of table; give each its own file", line));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FileRows> ReadRows(Lines& lines, const ReadOptions& options, RowSpool& spool) {
  ASSIGN_OR_RETURN(const Layout layout, FindLayout(lines, options));
  RowReader reader(lines, options, spool);
  ReadTitle(lines, layout.start, reader);
  absl::Status status;
  switch (layout.kind) {
    case Layout::kTable:
      status = ReadTable(lines, layout, options, reader);
      break;
    case Layout::kJson:
      status = ReadJson(lines, options, reader);
      break;
    case Layout::kOpenHab:
      ReadOpenHabLog(lines, options, reader);
      break;
    case Layout::kLog:
      ReadCasasLog(lines, layout.delimiter, options, reader);
      break;
  }
  if (status.ok()) return std::move(reader).Finish();
  return absl::NotFoundError(fmt::format("{}: {}", lines.name(), std::string(status.message())));
}

}  // namespace hearth::clients
