// The silence that a home is in, and how unusual it is by a given time.
#pragma once

#include "alerting/watch/watch_state.h"

namespace hearth::alerting {

// A door and then silence is only probably an outing: a carer who leaves looks the same.
inline constexpr absl::Duration kLongestSilenceAfterDoor = absl::Hours(12);
// A silence of this strength is suspect. If it was so before an outage began, the outage does not
// explain it.
inline constexpr double kSuspectStrength = 0.6;

class Silence {
 public:
  Silence(const WatchState& state, absl::Time now);

  // The last movement, or when the resident was first expected at home. Infinitely long ago for a
  // home that has neither.
  absl::Time since() const { return since_; }
  bool after_door() const { return after_door_; }

  // Whether it holds any of the night by `time`.
  bool IsOvernight(absl::Time time) const;

  // A multiple of the learned limit: the silence is unusual from 1.
  double StrengthAt(absl::Time time) const;
  // The part of it between two times, on the resident's own clock.
  double Elapsed(absl::Time from, absl::Time to) const;
  // How often, at the least, it would usually have ended between two times. Nothing is expected of
  // someone who may be out.
  double EndingsMissed(absl::Time from, absl::Time to) const;

 private:
  double Allowance(absl::Time time) const;

  const WatchState& state_;
  absl::Time since_;
  bool after_door_;
};

}  // namespace hearth::alerting
