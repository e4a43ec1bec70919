// No movement for longer than is usual for this resident at this time of day.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/watch/silence.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// After an outage the resident may have been moving unseen, and gets this long on their own clock
// to show it: about an hour by day, and until their usual rising time by night.
constexpr double kGraceAfterOutage = 2;
constexpr absl::Duration kLongestGraceAfterOutage = absl::Hours(8);
// An alert that the resident is not up already stands for this silence, until it is this strong.
constexpr double kStrengthBeyondNotUp = 2;

double SilenceStrength(const Situation& situation, const Silence& silence, absl::Time time) {
  if (!situation.fixed_limit) return silence.StrengthAt(time);
  absl::Duration limit = *situation.fixed_limit;
  if (silence.after_door()) limit = std::min(limit, kLongestSilenceAfterDoor);
  return absl::FDivDuration(time - silence.since(), limit);
}

bool OutageMayExplain(const Situation& situation, const Silence& silence) {
  const Whereabouts& seen = situation.seen;
  if (situation.blind_since) {
    return *situation.blind_since <= silence.since() ||
           SilenceStrength(situation, silence, *situation.blind_since) < kSuspectStrength;
  }
  const absl::Time resumed = std::max(seen.first_resumed, situation.fleet_outage_until);
  return resumed > silence.since() &&
         situation.now - resumed < situation.fixed_limit.value_or(kLongestGraceAfterOutage) &&
         silence.Elapsed(resumed, situation.now) < kGraceAfterOutage;
}

std::string SaySilence(const Situation& situation, const Silence& silence,
                       const SensorState* last) {
  std::string text =
      fmt::format("No movement for {}, since {}.", SayLength(situation.now - silence.since()),
                  SayTime(situation.state.home(), silence.since()));
  if (silence.after_door()) {
    text += " An outside door was used then: they may be out, or a visitor may have left.";
  } else if (last != nullptr) {
    text += fmt::format(" The last was at the sensor {}.", SaySensor(*last->device));
  }
  // Half of the time that would make the hub offline is more than one missed heartbeat.
  const bool heard = situation.known.contact.offline_after < absl::InfiniteDuration() &&
                     situation.now - situation.known.contact.last_heard <
                         situation.known.contact.offline_after / 2;
  return text + (heard ? " The hub is online, so check on them now."
                       : " It may be the resident or the equipment: check on them now.");
}

void FindInactivity(const Situation& situation, std::vector<Finding>& findings) {
  const Silence silence(situation.state, situation.now);
  const absl::Duration length = situation.now - silence.since();
  if (length < kShortestUnusualSilence && !situation.fixed_limit) return;
  if (length == absl::InfiniteDuration() || situation.IsOngoing(kInactivity.kind)) return;
  const double strength = SilenceStrength(situation, silence, situation.now);
  if (strength < 1 || OutageMayExplain(situation, silence)) return;
  if (strength < kStrengthBeyondNotUp && situation.IsOngoingFrom(kNotUp.kind, silence.since()))
    return;

  const Whereabouts& seen = situation.seen;
  const SensorState* last =
      silence.since() == seen.last_movement ? situation.known.LastSensor() : nullptr;
  const Habits& habits = situation.state.habits;
  const double hours = absl::ToDoubleHours(length);
  const bool by_night = silence.IsOvernight(situation.now);
  findings.push_back(
      ResidentFinding(last, SaySilence(situation, silence, last),
                      {.measure = by_night ? "Longest time without movement, overnight"
                                           : "Longest time without movement, by day",
                       .value = hours,
                       .limit = hours / strength,
                       .usual = by_night ? &habits.night_silence : &habits.day_silence}));
}

const char* WhyInactivityIsOver(const Situation& situation, const v1::Alert& alert) {
  // Movement that turns up late, with a long silence after it, is no reason to stop worrying.
  const absl::Time recent = std::max(RaisedAt(alert), situation.now - kLongestSilenceAfterDoor);
  return situation.seen.last_movement >= recent ? "There is movement again." : nullptr;
}

}  // namespace

const WatchCheck kInactivity{
    .kind = "INACTIVITY",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_URGENT,
    .runs = Runs::kWhileHome,
    .find = FindInactivity,
    .why_over = WhyInactivityIsOver,
    .still = "Still no movement: {length}, since {since}. Check on them now."};

}  // namespace hearth::alerting
