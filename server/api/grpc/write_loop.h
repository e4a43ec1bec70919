// The few threads that drive a gRPC completion queue, however many calls are open. The writes that
// come during one sync of the store share the next. Thread-safe.
//
// With a plain pool of 64 threads that each wait for their sync, a single write takes nearly twice
// the CPU time, and falls behind PostgreSQL.
#pragma once

#include <grpcpp/completion_queue.h>

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

namespace hearth::server {

class WriteLoop {
 public:
  // Every tag on the queue is a new Step, which the loop runs and deletes.
  using Step = std::function<void(bool ok)>;
  using Answer = std::function<void(const absl::Status& synced)>;

  WriteLoop(grpc::CompletionQueue& queue, std::function<absl::Status()> sync);
  // Shuts the queue down, so nothing more may be asked of it.
  ~WriteLoop();

  // For a Step that has written a request of `bytes`: runs `answer` once that is on the disk.
  void AfterSync(size_t bytes, Answer answer);

 private:
  bool TakeTurn();
  void SyncAndAnswer();
  void RelieveIfStuck();

  grpc::CompletionQueue& queue_;
  const std::function<absl::Status()> sync_;
  std::atomic<int> free_threads_ = 0;
  std::atomic<bool> has_moved_ = false;

  absl::Mutex mutex_;
  std::vector<Answer> unsynced_ ABSL_GUARDED_BY(mutex_);
  size_t unsynced_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool is_syncing_ ABSL_GUARDED_BY(mutex_) = false;

  std::vector<std::jthread> threads_;
  std::list<std::future<void>> relief_;
  std::jthread watchdog_;
};

}  // namespace hearth::server
