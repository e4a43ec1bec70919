#include "server/storage/postgres/connection_pool.h"

#include "absl/cleanup/cleanup.h"
#include "base/status_macros.h"

namespace hearth::server {

absl::Status ConnectionPool::Lend(const std::function<absl::Status(Connection&)>& use) {
  std::unique_ptr<Connection> connection;
  {
    const auto has_idle = [this] {
      mutex_.AssertHeld();
      return !idle_.empty();
    };
    const absl::MutexLock lock(&mutex_);
    if (!mutex_.AwaitWithTimeout(absl::Condition(&has_idle), Connection::kUsualWait)) {
      return absl::UnavailableError("every connection to the database is busy");
    }
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  bool has_returned = false;  // After an exception it may be within a transaction.
  const absl::Cleanup give_back = [&] {
    const absl::MutexLock lock(&mutex_);
    // What broke one has probably broken the others, and each would take a wait to find out.
    if (!has_returned || connection->IsSpent()) {
      connection.reset();
      for (std::unique_ptr<Connection>& other : idle_) other.reset();
    }
    idle_.push_back(std::move(connection));
  };
  RETURN_IF_ERROR(database_.Reconnect(connection, call_off_));
  absl::Status status = use(*connection);
  has_returned = true;
  return status;
}

}  // namespace hearth::server
