// Lets a client whose answer was lost send a change again, and have it made once. Thread-safe.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"

namespace hearth::server {

class RepeatedCalls {
 public:
  using Answer = absl::StatusOr<std::string>;

  // Runs `call`, unless one with this key is under way or has lately succeeded: then the answer is
  // that one's.
  Answer Once(const std::string& key, const std::function<Answer()>& call);

 private:
  struct Kept {
    std::string key;
    std::chrono::steady_clock::time_point time;
    size_t bytes;
  };
  void ForgetOld() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::map<std::string, std::shared_future<Answer>> answers_ ABSL_GUARDED_BY(mutex_);
  std::deque<Kept> kept_ ABSL_GUARDED_BY(mutex_);  // Those that succeeded, oldest first.
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hearth::server
