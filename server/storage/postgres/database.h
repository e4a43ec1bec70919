// A database whose primary may be any of several hosts, and may change. Thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "server/storage/postgres/connection.h"

namespace hearth::server {

class Database {
 public:
  explicit Database(std::vector<DatabaseHost> hosts) : hosts_(std::move(hosts)) {}

  // Tries each host once, from the last primary on. The connection is also called off once the
  // primary has been found elsewhere. It must not outlive this object.
  absl::StatusOr<std::unique_ptr<Connection>> Connect(const CallOff& call_off);
  // The same, unless `connection` is still of use.
  absl::Status Reconnect(std::unique_ptr<Connection>& connection, const CallOff& call_off);

  size_t host_count() const { return hosts_.size(); }
  // The Uptime at which a host last let Hearth in, be it only a replica.
  absl::Duration last_welcome() const { return absl::Nanoseconds(last_welcome_.load()); }

 private:
  const std::vector<DatabaseHost> hosts_;
  std::atomic<size_t> primary_ = 0;
  std::atomic<int64_t> last_welcome_ = 0;
};

}  // namespace hearth::server
