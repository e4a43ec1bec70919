#include "server/storage/postgres/database.h"

#include <fmt/core.h>

#include <string>

#include "absl/strings/str_join.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

// No setting of the role or the database may weaken a commit. The keys have no statistics, so the
// planner is told to walk their index. The server ends the session of a node that has gone.
constexpr char kSetUpSession[] = R"(
SELECT pg_is_in_recovery(), count(set_config(name, value, false)) FROM (VALUES
  ('synchronous_commit',
   CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END),
  ('default_transaction_isolation', 'read committed'),
  ('client_min_messages', 'warning'),
  ('statement_timeout', '0'),
  ('lock_timeout', '2s'),
  ('idle_in_transaction_session_timeout', '10min'),
  ('tcp_keepalives_idle', '10'),
  ('tcp_keepalives_interval', '2'),
  ('tcp_keepalives_count', '3'),
  ('plan_cache_mode', 'force_generic_plan'),
  ('jit', 'off'),
  ('max_parallel_workers_per_gather', '0'),
  ('enable_seqscan', 'off'),
  ('enable_bitmapscan', 'off'),
  ('enable_hashagg', 'off'),
  ('enable_hashjoin', 'off'),
  ('enable_mergejoin', 'off')) AS setting(name, value))";

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Database::Connect(const CallOff& call_off) {
  std::vector<std::string> faults(hosts_.size());
  const size_t first = primary_;
  for (size_t tried = 0; tried < hosts_.size() && !call_off(); ++tried) {
    const size_t place = (first + tried) % hosts_.size();
    const auto is_primary = std::make_shared<bool>(false);
    absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(
        hosts_[place], [=, this] { return call_off() || (*is_primary && primary_ != place); });
    const absl::StatusOr<Rows> set_up =
        connection.ok() ? (*connection)->Run(kSetUpSession) : connection.status();
    if (!set_up.ok()) {
      faults[place] = std::string(set_up.status().message());
      continue;
    }
    last_welcome_ = absl::ToInt64Nanoseconds(Uptime());
    if (set_up->Number(0, 0) == 0) {
      primary_ = place;
      *is_primary = true;
      return connection;
    }
    faults[place] = fmt::format("host {} of the list is a replica", place + 1);
  }
  std::erase(faults, "");
  return absl::UnavailableError("no primary of the database answers: " +
                                absl::StrJoin(faults, "; "));
}

absl::Status Database::Reconnect(std::unique_ptr<Connection>& connection, const CallOff& call_off) {
  if (connection && !connection->IsSpent()) return absl::OkStatus();
  connection.reset();
  ASSIGN_OR_RETURN(connection, Connect(call_off));
  return absl::OkStatus();
}

}  // namespace hearth::server
