// Copies a whole store between a folder and a database. The copy is read back and compared, and
// appears whole or not at all. Neither way overwrites anything.
#pragma once

#include <cstdint>
#include <filesystem>

#include "server/storage/postgres/database.h"
#include "server/storage/store.h"

namespace hearth::server {

// Both return the number of records.

// ALREADY_EXISTS if a Hearth has used the database.
absl::StatusOr<int64_t> CopyToDatabase(const Store& from, Database& to);

// FAILED_PRECONDITION while a node is active. Afterwards none will serve the database.
absl::StatusOr<int64_t> MoveOutOfDatabase(Database& from, const std::filesystem::path& directory);

}  // namespace hearth::server
