#include "server/storage/rocks_faults.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "server/storage/rocks_folder.h"
#include "server/storage/rocks_settings.h"

namespace hearth::server {

absl::Status RocksFaults::failure() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return failure_;
}

absl::Status RocksFaults::damage() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return damage_;
}

absl::Status RocksFaults::NoteWrite(absl::Status outcome) {
  if (outcome.ok()) return outcome;
  const absl::MutexLock lock(&mutex_);
  failure_.Update(outcome);
  return outcome;
}

absl::Status RocksFaults::NoteRead(const rocksdb::Status& outcome) {
  absl::Status status = FromRocks(outcome);
  if (absl::IsDataLoss(status)) NoteDamage(status);
  return status;
}

void RocksFaults::NoteDamage(const absl::Status& damage) {
  const absl::MutexLock lock(&mutex_);
  if (!damage_.ok()) return;
  const std::string cause(damage.message());
  damage_ = absl::DataLossError(fmt::format("{}. {}", cause, kWayOut));
  spdlog::error("Hearth goes on with what it can read, but {}. {}", cause, kWayOut);
}

// A bad sector is damage too.
void RocksFaults::OnIOError(const rocksdb::IOErrorInfo& error) {
  if (error.operation == rocksdb::FileOperationType::kRead && error.file_path.ends_with(".sst")) {
    NoteDamage(FromRocks(error.io_status));
  }
}

// RocksDB would try the same files again every second.
void RocksFaults::OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo& job) {
  if (NoteRead(job.status).ok() || damage().ok()) return;
  db->SetOptions({{"disable_auto_compactions", "true"}}).PermitUncheckedError();
}

void RocksFaults::OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) {
  if (reason == rocksdb::BackgroundErrorReason::kCompaction && !NoteRead(*error).ok() &&
      !damage().ok()) {
    *error = rocksdb::Status::OK();  // A failed compaction has changed nothing.
  }
  NoteWrite(FromRocks(*error)).IgnoreError();
}

}  // namespace hearth::server
