// Movement in the home of a resident who is marked as away.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// An absence is often recorded as it begins, and packing and locking up take a while.
constexpr absl::Duration kTimeToSetOff = absl::Hours(1);
// The alert is told again when there is movement this long after people last heard of it.
constexpr absl::Duration kBackHomeReminder = absl::Hours(24);

Finding DescribeReturn(const Situation& situation) {
  const Absence& absence = *situation.absence;
  const Sightings& seen = situation.seen;
  const Home& home = *situation.state.home;
  return ResidentFinding(
      seen.LastSensor(),
      fmt::format("Back already? Marked as {} since {}, but there was movement at home at {}. The "
                  "safety checks are on again. If they are back, end the absence.",
                  absence.in_hospital ? "in hospital" : "away", SayTime(home, absence.start),
                  SayTime(home, seen.last_movement)),
      {.measure = "Time from leaving to movement at home",
       .value = absl::ToDoubleHours(seen.last_movement - absence.start),
       .limit = absl::ToDoubleHours(kTimeToSetOff)});
}

void FindBackHome(const Situation& situation, std::vector<Finding>& findings) {
  if (situation.back && !situation.IsOngoing(kBackHome.kind)) {
    findings.push_back(DescribeReturn(situation));
  }
}

const char* WhyBackHomeIsOver(const Situation& situation, const v1::Alert&) {
  if (situation.absence == nullptr) return "They are no longer marked as away.";
  return situation.back ? nullptr : "They are marked as away from a later time.";
}

std::optional<Finding> SeenAtHomeAgain(const Situation& situation, const v1::Alert& alert) {
  if (situation.HasCompany()) return std::nullopt;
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

bool IsBack(const Situation& situation) {
  const absl::Time gone = situation.absence->start + kTimeToSetOff;
  // A backdated start is a guess, and whoever recorded it knew that the home was empty by then.
  return situation.seen.last_movement > std::max(gone, situation.absence->recorded);
}

}  // namespace hearth::alerting
