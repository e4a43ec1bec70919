// Wakes a thread that waits for work. Thread-safe.
//
// Abseil's timed waits follow the wall clock, and would last an hour more if that were set back by
// an hour.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/time/time.h"

namespace hearth {

class Bell {
 public:
  void Ring() {
    const std::lock_guard lock(mutex_);
    has_rung_ = true;
    ringing_.notify_one();
  }

  // Returns whether it has rung since the last call, and waits up to `patience` for that.
  bool Hear(absl::Duration patience = absl::ZeroDuration()) {
    // An endless wait would overflow the clock, and end at once.
    patience = std::min(patience, absl::Hours(100 * 365 * 24));
    std::unique_lock lock(mutex_);
    ringing_.wait_for(lock, absl::ToChronoNanoseconds(patience), [&] { return has_rung_; });
    return std::exchange(has_rung_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable ringing_;
  bool has_rung_ = false;
};

}  // namespace hearth
