// Syncs RocksDB's log for many writers at once, and keeps the receipt, until any write fails.
// Thread-safe.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/storage/rocks_faults.h"
#include "server/storage/rocks_receipt.h"

namespace hearth::server {

// It must be among the database's listeners, and no write may ask RocksDB for a sync of its own.
class RocksSyncs : public rocksdb::EventListener {
 public:
  RocksSyncs(std::shared_ptr<RocksFaults> faults, Receipt found)
      : faults_(std::move(faults)), written_(std::move(found)) {}
  ~RocksSyncs() override;

  // Call once, when the database is open.
  absl::Status Start(const std::filesystem::path& directory);
  absl::Status Sync(rocksdb::DB& db);

 private:
  absl::Status RunRound(rocksdb::DB& db);
  Receipt Written();

  bool ShouldBeNotifiedOnFileIO() override { return true; }
  void OnFileWriteFinish(const rocksdb::FileOperationInfo& write) override;
  void OnIOError(const rocksdb::IOErrorInfo& error) override;

  const std::shared_ptr<RocksFaults> faults_;
  absl::Mutex turn_;  // Held during a round.
  int receipt_file_ ABSL_GUARDED_BY(turn_) = -1;
  std::optional<rocksdb::SequenceNumber> last_synced_ ABSL_GUARDED_BY(turn_);
  absl::Mutex syncing_ ABSL_ACQUIRED_AFTER(turn_);  // Held during the sync itself.
  absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(syncing_);
  std::shared_future<absl::Status> next_round_ ABSL_GUARDED_BY(mutex_);
  Receipt written_ ABSL_GUARDED_BY(mutex_);  // What a sync would now cover.
};

}  // namespace hearth::server
