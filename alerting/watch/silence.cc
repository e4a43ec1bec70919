#include "alerting/watch/silence.h"

#include <algorithm>
#include <cmath>

namespace hearth::alerting {
namespace {

// The limit on the resident's own clock, in units of their usual overrun. With the factors below
// it sets the balance between delay and needless alerts.
constexpr double kAllowedOverruns = 15;
// Someone who was busy and stops dead is a greater worry than someone who had settled down.
constexpr double kBusyExponent = -0.4;
constexpr double kRestingPlaceFactor = 1.3;
constexpr double kAfterDoorFactor = 8;
// Doubles the limit on the first day, and has all but faded after two weeks.
constexpr double kCautiousDays = 2;
// Longer than the longest of nights.
constexpr absl::Duration kLongestSilence = absl::Hours(16);

}  // namespace

Silence::Silence(const HomeState& state, absl::Time now)
    : state_(state),
      since_(std::max(state.seen.last_movement, state.ExpectedSince(now))),
      after_door_(since_ == state.seen.last_movement && state.seen.EndedAtDoor()) {
  if (since_ == absl::InfinitePast()) since_ = state.seen.first_resumed;
}

double Silence::StrengthAt(absl::Time time) const {
  const absl::Duration length = time - since_;
  const double unusual = std::min(Elapsed(since_, time) / Allowance(),
                                  absl::FDivDuration(length, kShortestUnusualSilence));
  return std::max(unusual, absl::FDivDuration(
                               length, after_door_ ? kLongestSilenceAfterDoor : kLongestSilence));
}

double Silence::Elapsed(absl::Time from, absl::Time to) const {
  return state_.habits.silence_clock.Elapsed(state_.clock.Hours(from), state_.clock.Hours(to));
}

double Silence::Allowance() const {
  double allowance = kAllowedOverruns * state_.habits.silence_clock.overrun() *
                     (1 + kCautiousDays / (kCautiousDays + state_.habits.observed_days));
  const SensorTrack* last = state_.seen.LastSensor();
  if (last == nullptr || since_ != state_.seen.last_movement) return allowance;
  allowance *= std::pow(std::max(state_.seen.busy_minutes, 1.0), kBusyExponent);
  if (last->place == Place::kBedroom || last->place == Place::kLounge) {
    allowance *= kRestingPlaceFactor;
  }
  return after_door_ ? allowance * kAfterDoorFactor : allowance;
}

}  // namespace hearth::alerting
