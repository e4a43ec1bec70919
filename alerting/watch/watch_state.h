// All that the checks know about one home: what the interpreter says now, and what is usual.
#pragma once

#include <array>
#include <utility>

#include "alerting/watch/habits.h"
#include "home/interpreter/interpreter.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {

// Since when the resident has been in view or monitored, and expected at home.
absl::Time ExpectedSince(const Home& home, const Contact& contact, absl::Time now);

struct WatchState {
  const Home& home() const { return interpreter.home(); }
  const HomeState& known() const { return interpreter.state(); }
  absl::Time ExpectedSince(absl::Time now) const {
    return alerting::ExpectedSince(home(), known().contact, now);
  }

  Interpreter interpreter;
  LocalClock clock;
  Habits habits;
  // When they last answered that they were all right. That is no movement.
  absl::Time answered = absl::InfinitePast();
  // By Proof, the pause whose limit was last worked out. Every check of a long pause asks for it.
  mutable std::array<std::pair<Pause, absl::Duration>, 2> limits;
};

}  // namespace hearth::alerting
