// RocksDB's own log quotes keys, which hold residents' ids, and aborts the process on a full disk.
// These take its place.
#pragma once

#include <rocksdb/env.h>

#include <memory>

namespace hearth::server {

std::shared_ptr<rocksdb::Logger> NoRocksLog();

// Passes warnings and errors to Hearth's log. Of the text that RocksDB fills into a message, only
// names of files and known causes are kept.
std::shared_ptr<rocksdb::Logger> RocksWarningsLog();

}  // namespace hearth::server
