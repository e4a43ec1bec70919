#include "server/storage/sync_rounds.h"

namespace hearth::server {

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string message = "the store failed: " + status.ToString();
  return status.IsCorruption() ? absl::DataLossError(message) : absl::UnavailableError(message);
}

absl::Status SyncRounds::Sync(rocksdb::DB& db) {
  std::unique_lock lock(mutex_);
  // Whoever opens a round runs it once the one before is over. The others only wait for its end.
  if (next_round_.valid()) {
    const std::shared_future<absl::Status> round = next_round_;
    lock.unlock();
    return round.get();
  }
  std::promise<absl::Status> done;
  next_round_ = done.get_future();
  lock.unlock();
  std::unique_lock turn(turn_);
  lock.lock();
  next_round_ = {};
  absl::Status status = failure_;
  lock.unlock();
  if (status.ok()) status = NoteFailure(db.SyncWAL());
  turn.unlock();
  done.set_value(status);
  return status;
}

absl::Status SyncRounds::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

absl::Status SyncRounds::NoteFailure(const rocksdb::Status& outcome) {
  if (outcome.ok()) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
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
  const std::lock_guard sync_is_over(turn_);
}

void SyncRounds::OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* error) {
  NoteFailure(*error).IgnoreError();
}

}  // namespace hearth::server
