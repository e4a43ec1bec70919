// A resident's events as a CSV that imports back to the same events, rooms, kinds and zone.
#pragma once

#include <cstdio>

#include "clients/cli/client.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {

// With `json_lines`, each event is a line of JSON instead.
absl::Status ExportEvents(const Client& client, const std::string& resident, bool json_lines,
                          FILE* out);

}  // namespace hearth::clients
