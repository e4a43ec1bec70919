#include "server/engine/delivery/outbox_clock.h"

#include <algorithm>

namespace hearth::server {
namespace {

// A bad time source is mostly overruled within seconds. After a true correction, a held message is
// this late at most.
constexpr absl::Duration kJumpBelievedAfter = absl::Minutes(1);

}  // namespace

absl::Duration OutboxClock::Advance(std::optional<absl::Duration> passed) {
  const absl::Time wall = wall_.Now();
  const absl::Time expected = passed ? now_ + *passed : std::max(now_, wall);
  const absl::Duration jump = wall - expected;
  const bool has_jumped = absl::AbsDuration(jump) > kTolerance;
  if (has_jumped && passed) {
    const absl::Duration doubted = doubted_for_ ? *doubted_for_ + *passed : absl::ZeroDuration();
    if (doubted < kJumpBelievedAfter) {
      doubted_for_ = doubted;
      now_ = expected;
      return absl::ZeroDuration();
    }
  }
  doubted_for_.reset();
  now_ = wall;
  return has_jumped ? jump : absl::ZeroDuration();
}

}  // namespace hearth::server
