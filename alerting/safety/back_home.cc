// Movement in the home of a resident who is marked as away.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// An absence is often recorded as it begins, and packing and locking up take a while.
constexpr absl::Duration kTimeToSetOff = absl::Hours(1);
// The alert is told again when there is movement this long after people last heard of it.
constexpr absl::Duration kBackHomeReminder = absl::Hours(24);

Finding DescribeReturn(const Situation& situation) {
  const Absence& absence = *situation.absence;
  const Whereabouts& seen = situation.seen;
  const Home& home = situation.state.home();
  return ResidentFinding(
      situation.known.LastSensor(),
      fmt::format("Back already? Marked as {} since {}, but there was movement at home at {}. The "
                  "safety checks are on again. If they are back, end the absence. If it was "
                  "someone else, who has gone, close this as a false alarm.",
                  absence.in_hospital ? "in hospital" : "away", SayTime(home, absence.start),
                  SayTime(home, seen.last_movement)),
      {.measure = "Time from leaving to movement at home",
       .value = absl::ToDoubleHours(seen.last_movement - absence.start),
       .limit = absl::ToDoubleHours(kTimeToSetOff)});
}

// When someone last closed the alert to say that the movement was not the resident's.
absl::Time DismissedAt(const Situation& situation) {
  const auto alert = std::ranges::find(situation.ongoing, kBackHome.kind, &v1::Alert::kind);
  absl::Time time = absl::InfinitePast();
  if (alert == situation.ongoing.end() || alert->outcome() != v1::ALERT_OUTCOME_FALSE_ALARM)
    return time;
  for (const v1::AlertEntry& entry : alert->history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_CLOSED) time = FromProto(entry.time());
  }
  return time;
}

bool HasMovedSinceLeaving(const Situation& situation) {
  const absl::Time gone = situation.absence->start + kTimeToSetOff;
  // A backdated start is a guess, and whoever recorded it knew that the home was empty by then.
  return situation.seen.last_movement > std::max(gone, situation.absence->recorded);
}

void FindBackHome(const Situation& situation, std::vector<Finding>& findings) {
  if (situation.back && !situation.IsOngoing(kBackHome.kind)) {
    findings.push_back(DescribeReturn(situation));
  }
}

const char* WhyBackHomeIsOver(const Situation& situation, const v1::Alert&) {
  if (!situation.absence) return "They are no longer marked as away.";
  return HasMovedSinceLeaving(situation) ? nullptr : "They are marked as away from a later time.";
}

std::optional<Finding> SeenAtHomeAgain(const Situation& situation, const v1::Alert& alert) {
  if (!situation.back || situation.HasCompany()) return std::nullopt;
  if (DismissedAt(situation) > absl::InfinitePast()) return DescribeReturn(situation);
  // The strength that people were told of is the time of that movement, in units of kTimeToSetOff.
  const absl::Time told = situation.absence->start + alert.strength() * kTimeToSetOff;
  if (situation.seen.last_movement - std::max(told, RaisedAt(alert)) < kBackHomeReminder)
    return std::nullopt;
  return DescribeReturn(situation);
}

}  // namespace

const WatchCheck kBackHome{.kind = "BACK_HOME",
                           .category = v1::ALERT_CATEGORY_SAFETY,
                           .severity = v1::ALERT_SEVERITY_WARNING,
                           .runs = Runs::kAlways,
                           .find = FindBackHome,
                           .why_over = WhyBackHomeIsOver,
                           .worse = SeenAtHomeAgain};

// A door proves nothing: the resident may have gone out again, or transport staff may have left
// them at home. Only a person can say that nobody is there.
bool IsBack(const Situation& situation) {
  return HasMovedSinceLeaving(situation) && situation.seen.last_movement > DismissedAt(situation);
}

}  // namespace hearth::alerting
