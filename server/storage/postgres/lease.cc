#include "server/storage/postgres/lease.h"

#include <utility>

#include "base/status_macros.h"
#include "server/storage/postgres/schema.h"

namespace hearth::server {
namespace {

constexpr char kLook[] = R"(
SELECT epoch, (SELECT number FROM hearth.last_commit), holder, format, is_moved,
  current_setting('fsync')::boolean, current_setting('synchronous_standby_names') <> '',
  EXISTS (SELECT FROM pg_stat_replication WHERE application_name <> 'pg_basebackup')
FROM hearth.lease)";

constexpr char kTake[] = "SELECT * FROM hearth.take($1, $2, $3, $4)";

}  // namespace

absl::StatusOr<Lease::Sight> Lease::Look() {
  if (!connection_ || connection_->IsSpent()) unchanged_since_.reset();
  RETURN_IF_ERROR(database_.Reconnect(connection_, call_off_));
  if (!has_schema_) {
    ASSIGN_OR_RETURN(has_schema_, HasSchema(*connection_));
  }
  if (!has_schema_) {
    RETURN_IF_ERROR(connection_->RunScript("BEGIN"));
    RETURN_IF_ERROR(MakeSchema(*connection_).status());
    RETURN_IF_ERROR(connection_->RunScript("COMMIT"));
    has_schema_ = true;
  }
  enum { kEpoch, kNumber, kHolder, kFormat, kIsMoved, kFsync, kWaitsForReplica, kHasReplica };
  ASSIGN_OR_RETURN(const Rows row, connection_->Run(kLook));
  if (row.size() != 1) return absl::DataLossError("the table hearth.lease must have one row");
  RETURN_IF_ERROR(RefuseNewerDatabase(row.Number(0, kFormat)));
  if (row.Number(0, kIsMoved) != 0) {
    return absl::FailedPreconditionError(
        "the store has been moved out of this database, and what is left there is out of date");
  }

  Sight sight = {.epoch = row.Number(0, kEpoch),
                 .commit = row.Number(0, kNumber),
                 .holder = std::string(row.Bytes(0, kHolder)),
                 .syncs_its_disk = row.Number(0, kFsync) != 0};
  sight.has_new_commit =
      std::exchange(last_seen_, sight.commit).value_or(sight.commit) != sight.commit;
  if (sight.has_new_commit || !unchanged_since_) unchanged_since_ = Uptime();
  sight.has_run_out = Uptime() - *unchanged_since_ >= Term::kPassesAfter;
  const bool is_replicated = database_.host_count() > 1 || row.Number(0, kHasReplica) != 0;
  if (!sight.syncs_its_disk) {
    sight.risk = "the database runs with fsync = off, so a power cut loses acknowledged writes";
  } else if (is_replicated && row.Number(0, kWaitsForReplica) == 0) {
    sight.risk =
        "the database waits for no replica (synchronous_standby_names is empty), so a change of "
        "primary loses acknowledged writes. In Patroni, set synchronous_mode and "
        "synchronous_mode_strict";
  }
  return sight;
}

absl::StatusOr<std::optional<Term>> Lease::Take(const Sight& sight, const OwnTables& own,
                                                const std::string& node) {
  // The lock on its folder shows that whoever had this node's earlier id has stopped.
  const bool is_own = sight.holder == own.id() || sight.holder == own.earlier_id();
  if (!sight.holder.empty() && !is_own && !sight.has_run_out) return std::nullopt;
  const absl::Duration start = Uptime();
  ASSIGN_OR_RETURN(const Rows row,
                   connection_->Run(kTake, {sight.commit, own.id(), node, Store::kFormatVersion}));
  if (row.size() == 0) return std::nullopt;
  return Term{.epoch = row.Number(0, 0),
              .first_commit = {std::string(row.Bytes(0, 1)), sight.commit + 1},
              .horizon = absl::FromUnixMillis(row.Number(0, 2)),
              .start = start};
}

}  // namespace hearth::server
