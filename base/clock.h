// The server's only source of time. All clocks are thread-safe.
#pragma once

#include <atomic>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace hearth {

// The latest whole multiple of `step`, which is whole seconds, that is not after `time`.
inline absl::Time FloorTo(absl::Time time, absl::Duration step) {
  const int64_t second = absl::ToUnixSeconds(time);
  return absl::FromUnixSeconds(second - second % absl::ToInt64Seconds(step));
}

class Clock {
 public:
  virtual ~Clock() = default;
  virtual absl::Time Now() const = 0;
};

class SystemClock : public Clock {
 public:
  absl::Time Now() const override { return absl::Now(); }
};

// Stands still until it is set. For replays and tests.
class SimulatedClock : public Clock {
 public:
  explicit SimulatedClock(absl::Time now) { Set(now); }
  absl::Time Now() const override { return absl::FromUnixMillis(now_); }
  void Set(absl::Time now) { now_ = absl::ToUnixMillis(now); }

 private:
  std::atomic<int64_t> now_;
};

}  // namespace hearth
