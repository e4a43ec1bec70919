#include "server/engine/monitor/clock_jumps.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace hearth::server {
namespace {

// A time service that has been given one bad answer takes it back within seconds.
constexpr absl::Duration kShortestBelievedJump = absl::Seconds(30);
// After this the new time is taken for the right one, and hubs that disagree are corrected to it.
constexpr absl::Duration kJumpMemory = absl::Minutes(30);
// Others read the clock a moment before or after we do.
constexpr absl::Duration kReadingSlack = absl::Minutes(1);

}  // namespace

bool ClockReading::IsBelieved() const {
  return jump == absl::ZeroDuration() || now - jumped_at >= kShortestBelievedJump;
}

bool WrongSpell::Holds(absl::Time time) const {
  return time >= start - kReadingSlack && time <= end + kReadingSlack;
}

ClockReading ClockJumps::Read() {
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  ClockReading reading = last_.value_or(ClockReading{.now = now});
  const absl::Duration moved = now - reading.now;
  if (absl::AbsDuration(moved) > kJump) {
    if (absl::AbsDuration(reading.jump + moved) <= kJump) {
      spells_.push_back({reading.jump, reading.jumped_at, reading.now, std::move(stamped_)});
      reading.jump = absl::ZeroDuration();
    } else {
      reading.jump = moved;
    }
    spdlog::warn("The server's clock jumped by {}",
                 absl::FormatDuration(absl::Trunc(moved, absl::Seconds(1))));
    reading.jumped_at = now;
    stamped_.clear();
  } else if (now - reading.jumped_at > kJumpMemory) {
    reading.jump = absl::ZeroDuration();
    stamped_.clear();
  }
  reading.now = now;
  return last_.emplace(reading);
}

void ClockJumps::NoteStamped(const Arrival& arrival, const ClockReading& then) {
  if (then.jump == absl::ZeroDuration()) return;
  Arrival stamped = arrival;
  std::erase_if(stamped.events, [&](StoredEvent event) {
    return absl::AbsDuration(event.time() - then.now) > kReadingSlack;
  });
  if (stamped.events.empty()) return;
  const absl::MutexLock lock(&mutex_);
  if (last_ && last_->jumped_at == then.jumped_at) {
    stamped_.push_back(std::move(stamped));
  } else if (last_ && last_->jump == absl::ZeroDuration()) {
    // It came back while these were being written.
    spells_.push_back({then.jump, then.now, then.now, {std::move(stamped)}});
  }
}

std::vector<WrongSpell> ClockJumps::TakeSpells() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(spells_, {});
}

void ClockJumps::Forget() {
  const absl::MutexLock lock(&mutex_);
  last_.reset();
}

}  // namespace hearth::server
