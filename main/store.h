#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clients/cli/command.h"

namespace hearth {

// `hearth store verify`, `salvage` and `move`.
std::vector<clients::Command> StoreCommands();

clients::Option DatabaseOption();

// Copies the folder's store into an unused database, and makes the folder one for a node of it.
// The store is left in the folder that is returned, where no Hearth will look for it.
absl::StatusOr<std::filesystem::path> MoveToDatabase(const std::filesystem::path& data_dir,
                                                     const std::string& database);

}  // namespace hearth
