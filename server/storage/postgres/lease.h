// A standby's side of the lease. It trusts no clock but its own count of seconds: the lease passes
// once this node has itself seen the database go without a commit for long enough. So after a
// change of primary the holder has that long to come back. Not thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/storage/postgres/active_store.h"

namespace hearth::server {

class Lease {
 public:
  struct Sight {
    int64_t epoch = 0;
    int64_t commit = 0;
    std::string holder;  // Empty if the lease is free.
    bool has_new_commit = false;
    bool has_run_out = false;
    bool syncs_its_disk = true;
    // How the database's set-up could lose acknowledged writes. Empty if it cannot.
    std::string risk;
  };

  Lease(Database& database, CallOff call_off)
      : database_(database), call_off_(std::move(call_off)) {}

  // The first look makes the schema if there is none. FAILED_PRECONDITION if this Hearth can never
  // serve the record, since that is newer or has been moved out.
  absl::StatusOr<Sight> Look();
  // Starts a term if the lease is free, has run out, or is this node's own. For just after a Look.
  absl::StatusOr<std::optional<Term>> Take(const Sight& sight, const OwnTables& own,
                                           const std::string& node);

 private:
  Database& database_;
  const CallOff call_off_;
  std::unique_ptr<Connection> connection_;
  bool has_schema_ = false;
  std::optional<int64_t> last_seen_;
  std::optional<absl::Duration> unchanged_since_;
};

}  // namespace hearth::server
