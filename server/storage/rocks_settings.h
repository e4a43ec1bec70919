// How Hearth sets RocksDB up, and reads its errors.
#pragma once

#include <rocksdb/options.h>

#include <string_view>

#include "absl/status/status.h"

namespace hearth::server {

// With these, RocksDB logs nothing.
rocksdb::Options RocksSettings();

// DATA_LOSS for a file that is damaged or gone, and UNAVAILABLE for any other failure.
absl::Status FromRocks(const rocksdb::Status& status);

// Whether RocksDB remembers where it last put this key, as it does for a day of a home's events. It
// aborts if a deleted range starts at such a key.
bool HasInsertHint(std::string_view key);

}  // namespace hearth::server
