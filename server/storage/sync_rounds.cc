#include "server/storage/sync_rounds.h"

#include <optional>

namespace hearth::server {

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string message = "the store failed: " + status.ToString();
  return status.IsCorruption() ? absl::DataLossError(message) : absl::UnavailableError(message);
}

// Whoever opens a round runs it once the one before is over. The others only wait for its end.
absl::Status SyncRounds::Sync(rocksdb::DB& db) {
  std::optional<std::promise<absl::Status>> opened;
  std::shared_future<absl::Status> round;
  {
    const absl::MutexLock lock(&mutex_);
    if (!next_round_.valid()) next_round_ = opened.emplace().get_future();
    round = next_round_;
  }
  if (opened) opened->set_value(RunRound(db));
  return round.get();
}

absl::Status SyncRounds::RunRound(rocksdb::DB& db) {
  const absl::MutexLock turn(&turn_);
  {
    const absl::MutexLock lock(&mutex_);
    next_round_ = {};
    if (!failure_.ok()) return failure_;
  }
  return NoteFailure(db.SyncWAL());
}

absl::Status SyncRounds::failure() const {
  const absl::MutexLock lock(&mutex_);
  return failure_;
}

absl::Status SyncRounds::NoteFailure(const rocksdb::Status& outcome) {
  if (outcome.ok()) return absl::OkStatus();
  const absl::MutexLock lock(&mutex_);
  failure_.Update(FromRocks(outcome));
  return FromRocks(outcome);
}

// Debian's RocksDB aborts the process if a log that it has marked as failed is synced. This comes
// just before the mark, and holds it back until no sync is running and none can start.
void SyncRounds::OnIOError(const rocksdb::IOErrorInfo& error) {
  if (error.operation != rocksdb::FileOperationType::kAppend ||
      !error.file_path.ends_with(".log")) {
    return;
  }
  NoteFailure(error.io_status).IgnoreError();
  const absl::MutexLock sync_is_over(&turn_);
}

void SyncRounds::OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* error) {
  NoteFailure(*error).IgnoreError();
}

}  // namespace hearth::server
