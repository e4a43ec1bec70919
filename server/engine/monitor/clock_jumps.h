// Notices when the server's own clock jumps, and when it jumps back. Thread-safe.
#pragma once

#include <optional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/clock.h"
#include "server/derived/home_writer.h"

namespace hearth::server {

// More than ever passes between two readings. The clock was set, or the machine was asleep.
inline constexpr absl::Duration kJump = absl::Minutes(20);

struct ClockReading {
  // Whether any jump has lasted long enough to act on.
  bool IsBelieved() const;

  absl::Time now;
  // By how much the clock has lately jumped, and so may be wrong. Zero once it has come back.
  absl::Duration jump;
  // When it last jumped, or came back.
  absl::Time jumped_at = absl::InfinitePast();
};

// A while for which the clock was wrong, as its coming back showed.
struct WrongSpell {
  // Whether `time` may have been read from the clock then.
  bool Holds(absl::Time time) const;

  absl::Duration error;
  // By the wrong clock.
  absl::Time start;
  absl::Time end;
  // The events that took their times from it.
  std::vector<Arrival> stamped;
};

class ClockJumps {
 public:
  explicit ClockJumps(const Clock& clock) : clock_(clock) {}

  ClockReading Read();
  // Takes stored events, of which the server may have timed some at `then`.
  void NoteStamped(const Arrival& arrival, const ClockReading& then);
  // Gives each spell once.
  std::vector<WrongSpell> TakeSpells();
  // The next reading is no jump, whatever it is. For a replay.
  void Forget();

 private:
  const Clock& clock_;
  absl::Mutex mutex_;
  std::optional<ClockReading> last_ ABSL_GUARDED_BY(mutex_);
  std::vector<Arrival> stamped_ ABSL_GUARDED_BY(mutex_);
  std::vector<WrongSpell> spells_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
