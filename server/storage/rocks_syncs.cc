#include "server/storage/rocks_syncs.h"

#include <fcntl.h>
#include <unistd.h>

#include <optional>

#include "base/private_file.h"
#include "base/status_macros.h"
#include "server/storage/rocks_settings.h"

namespace hearth::server {

RocksSyncs::~RocksSyncs() {
  if (receipt_file_ >= 0) close(receipt_file_);
}

absl::Status RocksSyncs::Start(const std::filesystem::path& directory) {
  const absl::MutexLock turn(&turn_);
  const std::filesystem::path path = directory / kReceiptFile;
  RETURN_IF_ERROR(WritePrivateFile(path, Written().Encode()));
  receipt_file_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  return receipt_file_ < 0 ? absl::ErrnoToStatus(errno, "cannot write " + path.string())
                           : absl::OkStatus();
}

// Whoever opens a round runs it once the one before is over. The others only wait for its end.
absl::Status RocksSyncs::Sync(rocksdb::DB& db) {
  std::optional<std::promise<absl::Status>> opened;
  std::shared_future<absl::Status> round;
  {
    const absl::MutexLock lock(&mutex_);
    if (!next_round_.valid()) next_round_ = opened.emplace().get_future();
    round = next_round_;
  }
  if (opened) opened->set_value(faults_->NoteWrite(RunRound(db)));
  return round.get();
}

absl::Status RocksSyncs::RunRound(rocksdb::DB& db) {
  const absl::MutexLock turn(&turn_);
  {
    const absl::MutexLock lock(&mutex_);
    next_round_ = {};
  }
  RETURN_IF_ERROR(faults_->failure());
  // As after a batch that is empty or sent again.
  if (last_synced_ == db.GetLatestSequenceNumber()) return absl::OkStatus();
  uint64_t number = 0;
  {
    const absl::MutexLock lock(&mutex_);
    number = ++written_.sync;
  }
  RETURN_IF_ERROR(
      faults_->NoteWrite(FromRocks(db.Put({}, ReceiptKey().bytes(), std::to_string(number)))));
  const rocksdb::SequenceNumber covered = db.GetLatestSequenceNumber();
  const std::string receipt = Written().Encode();
  {
    const absl::MutexLock syncing(&syncing_);
    RETURN_IF_ERROR(faults_->failure());
    RETURN_IF_ERROR(faults_->NoteWrite(FromRocks(db.SyncWAL())));
  }
  if (pwrite(receipt_file_, receipt.data(), receipt.size(), 0) != std::ssize(receipt)) {
    return absl::UnavailableError("the store failed: cannot write its receipt");
  }
  last_synced_ = covered;
  return absl::OkStatus();
}

Receipt RocksSyncs::Written() {
  const absl::MutexLock lock(&mutex_);
  return written_;
}

void RocksSyncs::OnFileWriteFinish(const rocksdb::FileOperationInfo& write) {
  if (!write.status.ok() || !write.path.ends_with(".log")) return;
  const absl::MutexLock lock(&mutex_);
  written_.AddToLog(LogNumber(write.path), write.length);
}

// Debian's RocksDB aborts the process if a log that it has marked as failed is synced. This comes
// just before the mark, and holds it back until no sync is running and none can start.
void RocksSyncs::OnIOError(const rocksdb::IOErrorInfo& error) {
  if (error.operation != rocksdb::FileOperationType::kAppend ||
      !error.file_path.ends_with(".log")) {
    return;
  }
  faults_->NoteWrite(FromRocks(error.io_status)).IgnoreError();
  const absl::MutexLock sync_is_over(&syncing_);
}

}  // namespace hearth::server
