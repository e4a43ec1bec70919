// How Hearth sets RocksDB up, and reads its errors.
#pragma once

#include <rocksdb/options.h>

#include "absl/status/status.h"

namespace hearth::server {

// With these, RocksDB logs nothing.
rocksdb::Options RocksSettings();

// DATA_LOSS for a file that is damaged or gone, and UNAVAILABLE for any other failure.
absl::Status FromRocks(const rocksdb::Status& status);

}  // namespace hearth::server
