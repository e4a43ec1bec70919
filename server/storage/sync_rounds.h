// Syncs RocksDB's log for many writers at once, until any write fails. Thread-safe.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <future>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace hearth::server {

absl::Status FromRocks(const rocksdb::Status& status);

// It must be among the database's listeners, and no write may ask RocksDB for a sync of its own.
class SyncRounds : public rocksdb::EventListener {
 public:
  absl::Status Sync(rocksdb::DB& db);

  // The first of any write or sync, in the background too.
  absl::Status failure() const;
  absl::Status NoteFailure(const rocksdb::Status& outcome);

 private:
  absl::Status RunRound(rocksdb::DB& db);

  bool ShouldBeNotifiedOnFileIO() override { return true; }
  void OnIOError(const rocksdb::IOErrorInfo& error) override;
  void OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* error) override;

  absl::Mutex turn_ ABSL_ACQUIRED_BEFORE(mutex_);  // Held during a sync.
  mutable absl::Mutex mutex_;
  std::shared_future<absl::Status> next_round_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
