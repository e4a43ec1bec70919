// Up to a number of connections, each lent to one thread at a time. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/storage/postgres/database.h"

namespace hearth::server {

class ConnectionPool {
 public:
  ConnectionPool(Database& database, size_t most, CallOff call_off)
      : database_(database), call_off_(std::move(call_off)), idle_(most) {}

  // UNAVAILABLE if none comes free for some time.
  absl::Status Lend(const std::function<absl::Status(Connection&)>& use);

 private:
  Database& database_;
  const CallOff call_off_;
  absl::Mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);  // Null until needed.
};

}  // namespace hearth::server
