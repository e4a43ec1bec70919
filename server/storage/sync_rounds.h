// Syncs RocksDB's log for many writers at once, until any write fails. Thread-safe.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <future>
#include <mutex>

#include "absl/status/status.h"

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
  bool ShouldBeNotifiedOnFileIO() override { return true; }
  void OnIOError(const rocksdb::IOErrorInfo& error) override;
  void OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* error) override;

  std::mutex turn_;           // Held during a sync.
  mutable std::mutex mutex_;  // Guards the rest.
  std::shared_future<absl::Status> next_round_;
  absl::Status failure_;
};

}  // namespace hearth::server
