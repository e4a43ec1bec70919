#include "server/storage/postgres/rewrite.h"

#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/storage/postgres/reading.h"

namespace hearth::server {
namespace {

// About a second's work, well under a lease.
constexpr int64_t kMostBytesRewritten = 64 << 20;
constexpr absl::Duration kWaitForReaders = absl::Seconds(5);

constexpr char kSizeAndMoment[] = R"(
SELECT pg_total_relation_size('hearth.records'), pg_snapshot_xmax(pg_current_snapshot())::text)";

constexpr char kHasEarlierReader[] = R"(
SELECT EXISTS (
  SELECT FROM (SELECT backend_xmin FROM pg_stat_activity
               WHERE coalesce(datname = current_database(), true)
               UNION ALL SELECT xmin FROM pg_replication_slots) AS reader(since)
  WHERE age(since) > age($1::text::xid8::xid)))";

}  // namespace

absl::Status RewriteTables(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows now, connection.Run(kSizeAndMoment));
  if (now.Number(0, 0) > kMostBytesRewritten) {
    return absl::FailedPreconditionError("they are too large to rewrite while homes are watched");
  }
  for (const absl::Duration end = Uptime() + kWaitForReaders; Uptime() < end;) {
    ASSIGN_OR_RETURN(const Rows found,
                     connection.Run(kHasEarlierReader, {std::string(now.Bytes(0, 1))}));
    if (found.Number(0, 0) == 0) return connection.RunScript(kRewriteTables, kWaitToRead);
    absl::SleepFor(absl::Milliseconds(20));
  }
  return absl::FailedPreconditionError("an older transaction can still read it");
}

}  // namespace hearth::server
