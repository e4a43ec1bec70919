// The engine of an embedded store: RocksDB, in one folder.
#pragma once

#include <filesystem>
#include <memory>

#include "server/storage/store.h"

namespace hearth::server {

// As Store::Open, but it runs no migration.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksStore(const std::filesystem::path& directory,
                                                      Store::Options options);

}  // namespace hearth::server
