// Recognises a file's format by its first lines, and reads it.
#pragma once

#include "absl/status/statusor.h"
#include "clients/import/rows.h"

namespace hearth::clients {

// NOT_FOUND if the text is in no known format.
absl::StatusOr<FileRows> ReadRows(Lines& lines, const ReadOptions& options, RowSpool& spool);

// The formats, each from the position that `lines` is at.
absl::Status ReadJson(Lines& lines, const ReadOptions& options, RowReader& reader);
void ReadCasasLog(Lines& lines, char delimiter, const ReadOptions& options, RowReader& reader);
void ReadOpenHabLog(Lines& lines, const ReadOptions& options, RowReader& reader);

bool IsOpenHabEntry(std::string_view line);
// A date and time, a sensor and its value, with no need of a header. With `spaced`, a space also
// parts two cells.
bool IsCasasRow(Cells cells, bool spaced, DateOrder order);
// Whether most of the rows ahead are such, since any log has a line or two that could be.
bool IsAtCasasLog(Lines& lines, char delimiter, DateOrder order);

}  // namespace hearth::clients
