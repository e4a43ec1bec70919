// The time by which messages are sent. It follows the server's clock, but believes a jump only once
// that has lasted a minute, and until then counts on by itself. A lasting jump ahead makes
// escalations and digests early. Not thread-safe.
#pragma once

#include <optional>

#include "base/clock.h"

namespace hearth::server {

class OutboxClock {
 public:
  // Two readings of a sound clock, taken a moment apart, differ by less.
  static constexpr absl::Duration kTolerance = absl::Seconds(2);

  explicit OutboxClock(const Clock& wall) : wall_(wall), now_(wall.Now()) {}

  // Stands still between calls of Advance.
  absl::Time Now() const { return now_; }
  // Whether what is dated by the server's clock is probably wrong.
  bool doubts() const { return doubted_for_.has_value(); }

  // `passed` is the time since the last call by a clock that cannot be set. Without it, the
  // server's clock is believed at once. Returns the jump that has just been believed, or zero.
  absl::Duration Advance(std::optional<absl::Duration> passed);

 private:
  const Clock& wall_;
  absl::Time now_;
  std::optional<absl::Duration> doubted_for_;
};

}  // namespace hearth::server
