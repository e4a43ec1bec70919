#include "alerting/watch/silence.h"

#include <algorithm>

namespace hearth::alerting {
namespace {

// The limit on the resident's own clock, in units of their usual overrun. With the factors below
// it sets the balance between delay and needless alerts.
constexpr double kAllowedOverruns = 9;
constexpr double kRestingPlaceFactor = 1.3;
constexpr double kAfterDoorFactor = 8;
// Doubles the limit on the first day, and has all but faded after two weeks.
constexpr double kCautiousDays = 2;
// The limit clears the silences that keep recurring in this home, but they stretch it only so far.
constexpr double kMarginOverRecurring = 1.07;
constexpr double kMostStretch = 3;

}  // namespace

Silence::Silence(const WatchState& state, absl::Time now)
    : state_(state),
      since_(std::max(state.known().resident.last_movement, state.ExpectedSince(now))),
      after_door_(since_ == state.known().resident.last_movement &&
                  state.known().resident.MayBeOut()) {
  if (since_ == absl::InfinitePast()) since_ = state.known().contact.first_heard;
}

bool Silence::IsOvernight(absl::Time time) const {
  return kHoursOfNight.Between(state_.clock.Hours(since_), state_.clock.Hours(time)) > 0;
}

double Silence::StrengthAt(absl::Time time) const {
  const absl::Duration length = time - since_;
  const double unusual = std::min(Elapsed(since_, time) / Allowance(time),
                                  absl::FDivDuration(length, kShortestUnusualSilence));
  return std::max(
      unusual, absl::FDivDuration(length, after_door_ ? kLongestSilenceAfterDoor : kLongestNight));
}

double Silence::Elapsed(absl::Time from, absl::Time to) const {
  return state_.habits.silence_clock.Elapsed(state_.clock.Hours(from), state_.clock.Hours(to));
}

double Silence::EndingsMissed(absl::Time from, absl::Time to) const {
  if (after_door_) return 0;
  return state_.habits.silence_clock.SurelyElapsed(state_.clock.Hours(from),
                                                   state_.clock.Hours(to));
}

double Silence::Allowance(absl::Time time) const {
  const Habits& habits = state_.habits;
  const double least = kAllowedOverruns * habits.silence_clock.overrun() *
                       (1 + kCautiousDays / (kCautiousDays + habits.observed_days));
  const double recurring =
      IsOvernight(time) ? habits.recurring_night_silence : habits.recurring_day_silence;
  double allowance = std::clamp(kMarginOverRecurring * recurring, least, kMostStretch * least);
  const SensorState* last = state_.known().LastSensor();
  if (last == nullptr || since_ != state_.known().resident.last_movement) return allowance;
  allowance *= BusyFactor(state_.known().resident.busy_minutes);
  if (last->place == Place::kBedroom || last->place == Place::kLounge) {
    allowance *= kRestingPlaceFactor;
  }
  return after_door_ ? allowance * kAfterDoorFactor : allowance;
}

}  // namespace hearth::alerting
