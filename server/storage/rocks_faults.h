// What has gone wrong with an open RocksDB. A failed write stops all writing. Damage stops only the
// reads that meet it, and compaction. Thread-safe.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace hearth::server {

// It must be among the database's listeners.
class RocksFaults : public rocksdb::EventListener {
 public:
  // The first of each, in the background too.
  absl::Status failure() const;
  absl::Status damage() const;

  // These two return the outcome.
  absl::Status NoteWrite(absl::Status outcome);
  absl::Status NoteRead(const rocksdb::Status& outcome);
  void NoteDamage(const absl::Status& damage);

 private:
  bool ShouldBeNotifiedOnFileIO() override { return true; }
  void OnIOError(const rocksdb::IOErrorInfo& error) override;
  void OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo& job) override;
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override;

  mutable absl::Mutex mutex_;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  absl::Status damage_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
