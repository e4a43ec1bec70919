// Takes the active node's changes to the database, in numbered commits that renew its lease. One of
// unknown outcome is sent again until it is known. Thread-safe.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "server/storage/postgres/active_store.h"
#include "server/storage/postgres/commit.h"

namespace hearth::server {

class Committer {
 public:
  // Longer than a change of primary takes, twice over.
  static constexpr absl::Duration kLongestOutage = absl::Seconds(60);

  // `on_commit` is called with each commit's number, before anybody learns that it is done.
  Committer(const Clock& clock, Database& database, const Term& term,
            std::function<absl::Status(int64_t)> on_commit);
  // Commits what is left, and frees the lease.
  ~Committer();

  // Leaves out the tables that are recomputed. `in_turn` runs in the order of the changes.
  absl::Status Add(const Batch& batch, const std::function<void()>& in_turn);
  // Returns once all that has been added is committed.
  absl::Status Sync();
  // The same, if any of it is within `span`.
  absl::Status SyncIfWithin(const KeySpan& span);

  int64_t last_commit() const;
  // The one that will hold what is added now.
  int64_t next_commit() const;

  // As in Store.
  absl::Status health() const;
  absl::Status lease() const;
  // Returns the first failure.
  absl::Status Fail(const absl::Status& why);
  void Hurry() { is_hurried_ = true; }
  // Whether a wait for the database is in vain.
  bool IsGivenUp() const;

 private:
  void Run();
  absl::Status Deliver(const Commit& commit, int64_t number, absl::Time horizon);
  bool HasLapsed() const;

  const Clock& clock_;
  Database& database_;
  const int64_t epoch_;
  const std::function<absl::Status(int64_t)> on_commit_;
  std::unique_ptr<Connection> connection_;  // The thread's.
  std::atomic<int64_t> lapse_;              // An Uptime, in nanoseconds.
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> is_hurried_ = false;

  mutable absl::Mutex mutex_;
  Commit gathering_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Commit> under_way_ ABSL_GUARDED_BY(mutex_);
  int64_t committed_ ABSL_GUARDED_BY(mutex_);
  int64_t last_changed_ ABSL_GUARDED_BY(mutex_) = 0;  // The last commit that has changes.
  int64_t awaited_ ABSL_GUARDED_BY(mutex_) = 0;
  // No node keeps anything as of a later time, so what cannot be kept before it needs no word.
  absl::Time horizon_ ABSL_GUARDED_BY(mutex_);
  bool is_renewal_due_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_ending_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  std::thread thread_;
  std::jthread renewals_;
};

}  // namespace hearth::server
