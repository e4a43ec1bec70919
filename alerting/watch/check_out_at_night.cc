// An outside door, and then nobody at home in the night.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/watch/phrases.h"

namespace hearth::alerting {
namespace {

// In night hours, for someone who left in the night.
constexpr LimitRule kNightOutLimit{.cautious = 1, .factor = 1.25, .least = 0.5};
// Someone who left in the evening is not late until 01:00.
constexpr double kNightHoursOfEveningOut = 2;
// Movement any later after the door is someone who has stayed in or come home.
constexpr absl::Duration kTimeToLeave = absl::Minutes(1);

void FindOutAtNight(const Situation& situation, std::vector<Finding>& findings) {
  const Sightings& seen = situation.seen;
  if (!kNightHours.Hold(situation.clock) || seen.last_movement - seen.last_door > kTimeToLeave)
    return;
  if (seen.LastSensor()->place == Place::kBedroom) return;
  const DailyFigure& usual = situation.state.habits.night_out;
  const double left = situation.state.clock.Hours(seen.last_movement);
  const double hours = kNightHours.Between(left, situation.clock);
  const double limit = situation.LimitOr(
      std::max(usual.Limit(kNightOutLimit), kNightHours.Hold(left) ? 0 : kNightHoursOfEveningOut));
  if (hours < limit || situation.IsOngoing(kOutAtNight.kind) ||
      situation.IsOngoing(kInactivity.kind)) {
    return;
  }

  findings.push_back(ResidentFinding(
      seen.LastSensor(),
      fmt::format("An outside door was used at {}, and there has been no movement indoors in the "
                  "{} since. They may be out in the night: check on them now.",
                  SayTime(*situation.state.home, seen.last_door),
                  SayLength(situation.now - seen.last_movement)),
      {.measure = "Time out between 23:00 and 06:00",
       .value = hours,
       .limit = limit,
       .usual = &usual}));
}

const char* WhyNightOutIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.seen.last_movement >= RaisedAt(alert) ? "There is movement at home." : nullptr;
}

}  // namespace

const WatchCheck kOutAtNight{.kind = "OUT_AT_NIGHT",
                             .category = v1::ALERT_CATEGORY_SAFETY,
                             .severity = v1::ALERT_SEVERITY_URGENT,
                             .runs = Runs::kWhileHomeAndInView,
                             .find = FindOutAtNight,
                             .why_over = WhyNightOutIsOver,
                             .still = "Still not back"};

}  // namespace hearth::alerting
