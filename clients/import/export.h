// A resident's events as a CSV that imports back to the same events, rooms, kinds and zone.
#pragma once

#include <cstdio>

#include "clients/cli/client.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// With `json_lines`, each event is a line of JSON instead.
absl::Status ExportEvents(const Client& client, const std::string& resident, bool json_lines,
                          FILE* out);

// Text as a cell of CSV, which no spreadsheet takes for a formula.
std::string ExportCell(std::string text);

}  // namespace hearth::clients
