#include "server/storage/postgres/move.h"

#include <utility>

#include "base/status_macros.h"
#include "server/storage/backup.h"
#include "server/storage/digest.h"
#include "server/storage/postgres/active_store.h"
#include "server/storage/postgres/commit.h"
#include "server/storage/postgres/reading.h"
#include "server/storage/postgres/schema.h"

namespace hearth::server {
namespace {

constexpr size_t kBytesMovedTogether = 1 << 20;
constexpr absl::Duration kWaitToEndMove = absl::Minutes(5);

constexpr char kSetFormat[] = "UPDATE hearth.lease SET format = $1";
constexpr char kReadHolder[] =
    "SELECT holder, (SELECT number FROM hearth.last_commit), format FROM hearth.lease";

using Scanner = std::function<absl::Status(const Store::Visitor&)>;

// Passes the records on in batches, and checks that `scan_copy` then gives the same.
absl::StatusOr<int64_t> CopyChecked(const Scanner& scan,
                                    const std::function<absl::Status(const Batch&)>& write,
                                    const Scanner& scan_copy) {
  RecordDigest original;
  Batch batch;
  size_t bytes = 0;
  int64_t count = 0;
  RETURN_IF_ERROR(scan([&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    if (IsOwnKey(key)) return true;
    original.Add(key, value);
    batch.Put(key, std::string(value));
    ++count;
    bytes += key.size() + value.size();
    if (bytes < kBytesMovedTogether) return true;
    bytes = 0;
    RETURN_IF_ERROR(write(std::exchange(batch, {})));
    return true;
  }));
  RETURN_IF_ERROR(write(batch));
  RecordDigest copy;
  RETURN_IF_ERROR(scan_copy([&](std::string_view key, std::string_view value) {
    copy.Add(key, value);
    return true;
  }));
  if (copy.Finish() == original.Finish()) return count;
  return absl::DataLossError("the copy differs from the store, so it was not kept");
}

Scanner ScannerOf(Connection& connection) {
  return
      [&](const Store::Visitor& visit) { return ReadSpan(connection, 0, KeySpan::All(), visit); };
}

Scanner ScannerOf(const Store& store) {
  return [&](const Store::Visitor& visit) { return store.ScanAll(visit); };
}

// Starts a transaction in which no node can commit or take the lease.
absl::Status LockNodesOut(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows before, connection.Run(kReadHolder));
  if (!before.Bytes(0, 0).empty()) absl::SleepFor(Term::kPassesAfter);
  RETURN_IF_ERROR(connection.RunScript("BEGIN; SELECT FROM hearth.lease FOR UPDATE"));
  ASSIGN_OR_RETURN(const Rows now, connection.Run(kReadHolder));
  RETURN_IF_ERROR(RefuseNewerDatabase(now.Number(0, 2)));
  if (now.Number(0, 1) == before.Number(0, 1)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "another Hearth is using the database; stop every node first");
}

}  // namespace

absl::StatusOr<int64_t> CopyToDatabase(const Store& from, Database& to) {
  ASSIGN_OR_RETURN(const auto connection, to.Connect([] { return false; }));
  RETURN_IF_ERROR(connection->RunScript("BEGIN"));
  ASSIGN_OR_RETURN(const bool is_new, MakeSchema(*connection));
  if (!is_new) {
    return absl::AlreadyExistsError(
        "there is a store in the database already; use another database, or, with every node "
        "stopped, delete it with `DROP SCHEMA hearth CASCADE`");
  }
  RETURN_IF_ERROR(connection->Run(kSetFormat, {Store::kFormatVersion}).status());
  int64_t number = 0;
  const auto write = [&](const Batch& batch) {
    Commit commit;
    for (const Batch::Change& change : batch.changes()) commit.Add(change);
    return commit.Send(*connection, /*epoch=*/0, ++number, absl::UnixEpoch());
  };
  ASSIGN_OR_RETURN(const int64_t count,
                   CopyChecked(ScannerOf(from), write, ScannerOf(*connection)));
  RETURN_IF_ERROR(connection->RunScript("COMMIT", kWaitToEndMove));
  return count;
}

absl::StatusOr<int64_t> MoveOutOfDatabase(Database& from, const std::filesystem::path& directory) {
  int64_t count = 0;
  RETURN_IF_ERROR(MakeStore(directory, [&](Store& store) -> absl::Status {
    ASSIGN_OR_RETURN(const auto connection, from.Connect([] { return false; }));
    ASSIGN_OR_RETURN(const bool has_schema, HasSchema(*connection));
    if (!has_schema) return absl::NotFoundError("there is no store in the database");
    RETURN_IF_ERROR(LockNodesOut(*connection));
    const auto write = [&](const Batch& batch) { return store.Write(batch); };
    // The database would end a transaction that stood idle while a large copy is read.
    RETURN_IF_ERROR(connection->RunScript("SET idle_in_transaction_session_timeout = 0"));
    ASSIGN_OR_RETURN(count, CopyChecked(ScannerOf(*connection), write, ScannerOf(store)));
    RETURN_IF_ERROR(Migrate(store, Migrations()));
    return connection->RunScript(
        "UPDATE hearth.lease SET epoch = epoch + 1, holder = NULL, is_moved = true; COMMIT",
        kWaitToEndMove);
  }));
  return count;
}

}  // namespace hearth::server
