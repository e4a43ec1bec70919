// Reads files of events into a server.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/command.h"
#include "hearth/v1/import.pb.h"

namespace hearth::clients {

// --home, --timezone and whatever else says how files are read.
std::vector<Option> FileOptions();

struct Imported {
  std::optional<absl::Time> last_event;
};

// For a temporary server. Creates residents as needed and sends the events as history. How the
// files were read (the zone, skipped rows, sensors without a room) goes to standard error.
absl::StatusOr<Imported> ImportFiles(const Client& client, std::span<const std::string> paths,
                                     const Arguments& arguments);

// Imports bytes that came from elsewhere, as `hearth import` would a file called `name`. Takes the
// FileOptions but --home, since it opens no path. With "--dry-run" it stores nothing, and what
// would stop the import is the report's refusal.
absl::StatusOr<v1::ImportReport> ImportUpload(const Client& client, std::string_view name,
                                              std::string_view bytes, const Arguments& arguments);

}  // namespace hearth::clients
