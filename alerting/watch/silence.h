// The time that a home has gone without a movement or without a walk, and how unusual that is.
#pragma once

#include "alerting/watch/watch_state.h"

namespace hearth::alerting {

// No shorter silence says anything about an outage.
inline constexpr absl::Duration kShortestSuspectSilence = absl::Minutes(75);
// A silence that has come this far towards its limit is suspect. If it was so before an outage
// began, the outage does not explain it.
inline constexpr double kSuspectShare = 0.6;

class Silence {
 public:
  // Nothing before `watched_since` counts.
  Silence(const WatchState& state, absl::Time now, Proof proof = Proof::kMovement,
          absl::Time watched_since = absl::InfinitePast());

  const Pause& pause() const { return pause_; }
  // The last proof, or when the resident was first expected at home. Infinitely long ago for a home
  // that has neither.
  absl::Time since() const { return pause_.start; }

  // The learned limit.
  absl::Duration Limit() const;
  // Whether it had come near that limit by `time`, both in hours and in chances to have ended.
  bool IsSuspectAt(absl::Time time) const;
  // How often they would usually have been seen in the waking hours between two times.
  double Elapsed(absl::Time from, absl::Time to) const;
  // The same, at the least: small errors add up over many homes with like routines, and would make
  // an outage of every night. Nothing is expected of someone who may be out.
  double EndingsMissed(absl::Time from, absl::Time to) const;

 private:
  double SumHazard(const Pause& pause, absl::Time from, absl::Time to, int64_t last_step,
                   const SlotMask& slots) const;

  const WatchState& state_;
  Proof proof_;
  Pause pause_;
};

}  // namespace hearth::alerting
