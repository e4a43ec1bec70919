// The engine of an embedded store: RocksDB, in one folder.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "server/storage/store.h"

namespace hearth::server {

class EmbeddedStore : public Store {
 public:
  // As Write, for some of a batch's changes.
  virtual absl::Status WriteUnsynced(std::span<const Batch::Change> changes) const = 0;
};

// As Store::Open, but it runs no migration.
absl::StatusOr<std::unique_ptr<EmbeddedStore>> OpenRocksStore(
    const std::filesystem::path& directory, Store::Options options);

}  // namespace hearth::server
