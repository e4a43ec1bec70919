// The server's only source of time. All clocks are thread-safe.
#pragma once

#include <atomic>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace hearth::server {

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

}  // namespace hearth::server
