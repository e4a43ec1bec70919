// Reads files of events into a server.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/command.h"

namespace hearth::clients {

// --home, --timezone and whatever else says how files are read.
std::vector<Option> FileOptions();

struct Imported {
  std::optional<absl::Time> last_event;
};

// Creates residents as needed and sends the events as history. How the files were read (the zone,
// skipped rows, sensors without a room) goes to standard error.
absl::StatusOr<Imported> ImportFiles(const Client& client, std::span<const std::string> paths,
                                     const Arguments& arguments);

}  // namespace hearth::clients
