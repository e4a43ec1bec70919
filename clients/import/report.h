// An ImportReport, for people.
#pragma once

#include <cstdio>

#include "hearth/v1/import.pb.h"

namespace hearth::clients {

// A few lines, however many files there are: formats, zones, skipped and unreadable rows, and
// sensors without a room.
void PrintReading(const v1::ImportReport& report, FILE* out);

// What an import has stored, and whom it has added.
void PrintStored(const v1::ImportReport& report);

// The same on standard output, with each file's columns, every sensor and the first events.
void PrintDryRun(const v1::ImportReport& report);

// "1 row", "1,204 rows".
std::string Counted(int64_t count, std::string_view noun);

}  // namespace hearth::clients
