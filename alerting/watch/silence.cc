#include "alerting/watch/silence.h"

#include <algorithm>

namespace hearth::alerting {

Silence::Silence(const WatchState& state, absl::Time now, Proof proof, absl::Time watched_since)
    : state_(state), proof_(state.habits.sees_walks ? proof : Proof::kMovement) {
  const Whereabouts& seen = state.known().resident;
  pause_ = proof_ == Proof::kWalk ? seen.since_walk : seen.since_movement;
  // The bathroom's short limit is not for someone who has since been seen elsewhere.
  if (pause_.whence == Whence::kBathroom) pause_.whence = seen.since_movement.whence;
  const absl::Time expected = std::max(watched_since, state.ExpectedSince(now));
  if (expected > pause_.start) pause_ = {.start = expected};
  if (pause_.start == absl::InfinitePast()) pause_.start = seen.first_resumed;
}

absl::Duration Silence::Limit() const {
  auto& [pause, limit] = state_.limits[static_cast<int>(proof_)];
  if (pause != pause_) {
    pause = pause_;
    limit = state_.habits.Limit(proof_, pause_, state_.clock.Hours(since()),
                                state_.home().resident.alert_settings().sensitivity());
  }
  return limit;
}

bool Silence::IsSuspectAt(absl::Time time) const {
  const absl::Duration length = time - since();
  if (length < kShortestSuspectSilence) return false;
  const absl::Duration limit = Limit();
  if (length >= limit || length < kSuspectShare * limit) return length >= limit;
  const auto hazard_until = [&](absl::Time end) {
    return SumHazard(pause_, since(), end, kLongestNight / kPauseStep, ~SlotMask());
  };
  return hazard_until(time) >= kSuspectShare * hazard_until(since() + limit);
}

double Silence::Elapsed(absl::Time from, absl::Time to) const {
  const Pause unseen{.start = from - kShortestLimit,
                     .busyness = pause_.busyness,
                     .whence = pause_.MayBeOut() ? Whence::kOut : Whence::kElsewhere};
  const SlotMask awake =
      SlotRange(SlotOfHours(state_.habits.rising_hour), kNightStartHour * kSlotsPerHour);
  return SumHazard(unseen, from, to, kShortestLimit / kPauseStep, awake);
}

double Silence::EndingsMissed(absl::Time from, absl::Time to) const {
  if (pause_.MayBeOut()) return 0;
  return SumHazard(pause_, from, to, kShortestLimit / kPauseStep, state_.habits.about);
}

// Takes the first step for a second, since it says only whether they were passing through, and
// takes any after `last_step` for that one.
double Silence::SumHazard(const Pause& pause, absl::Time from, absl::Time to, int64_t last_step,
                          const SlotMask& slots) const {
  const PauseModel& model = state_.habits.Of(proof_).model;
  double sum = 0;
  for (from = std::max(from, to - kLongestNight); from < to; from += kPauseStep) {
    const absl::Duration length = std::min(kPauseStep, to - from);
    const double clock = state_.clock.Hours(from + length / 2);
    if (!slots[SlotOfHours(clock)]) continue;
    const int64_t step = std::clamp<int64_t>((from - pause.start) / kPauseStep, 1, last_step);
    sum +=
        absl::FDivDuration(length, kPauseStep) * model.Hazard(pause, static_cast<int>(step), clock);
  }
  return sum;
}

}  // namespace hearth::alerting
