// An outside door, and then nobody at home in the night.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// In night hours. It takes about one night a week to make a habit, so that someone who has wandered
// a few times is still missed as soon.
constexpr LimitRule kNightOutLimit{
    .cautious = 1, .quantile = 0.85, .factor = 1.5, .least = 0.5, .most = 5};
// Someone who left in the evening is not late until 01:00.
constexpr LimitRule kEveningOutLimit{.cautious = 2, .quantile = 0.85, .factor = 1.5, .least = 2};
// Movement any later after the door is someone who has stayed in or come home.
constexpr absl::Duration kTimeToLeave = absl::Minutes(1);
// Movement sooner than that is usually someone who has locked up, but a sensor may report late.
constexpr absl::Duration kReportingLag = absl::Seconds(5);
constexpr double kShortestDoubtfulNightOut = 1.5;

void FindOutAtNight(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  if (!kHoursOfNight.Hold(situation.clock)) return;
  const absl::Duration after_door = seen.last_movement - seen.last_door;
  if (after_door > kTimeToLeave || situation.known.LastSensor()->place == Place::kBedroom) return;
  const Habits& habits = situation.state.habits;
  const double left = situation.state.clock.Hours(seen.last_movement);
  const bool left_in_night = kHoursOfNight.Hold(left);
  const DailyFigure& usual = left_in_night ? habits.night_out : habits.evening_out;
  const double hours = kHoursOfNight.Between(left, situation.clock);
  const double limit =
      situation.LimitOr(std::max(usual.Limit(left_in_night ? kNightOutLimit : kEveningOutLimit),
                                 after_door > kReportingLag ? kShortestDoubtfulNightOut : 0));
  if (hours < limit || situation.IsOngoing(kOutAtNight.kind) ||
      situation.IsOngoing(kInactivity.kind) || !situation.seen.MayBeOut()) {
    return;
  }

  findings.push_back(ResidentFinding(
      situation.known.LastSensor(),
      fmt::format("May be out in the night. An outside door was used at {}, and there has been no "
                  "movement indoors in the {} since. Check on them now.",
                  SayTime(situation.state.home(), seen.last_door),
                  SayLength(situation.now - seen.last_movement)),
      {.measure = "Time out between 23:00 and 06:00",
       .value = hours,
       .limit = limit,
       .usual = &usual}));
}

// A door alone does not show who came in, so a night of doors is one episode.
const char* WhyNightOutIsOver(const Situation& situation, const v1::Alert& alert) {
  const absl::Time raised = RaisedAt(alert);
  if (situation.seen.last_movement < raised) return nullptr;
  const bool back = std::ranges::any_of(situation.known.sensors, [&](const SensorState& sensor) {
    return sensor.last_movement >= raised &&
           (!sensor.outside_door ||
            !kHoursOfNight.Hold(situation.state.clock.Hours(sensor.last_movement)));
  });
  return back ? "There is movement at home." : nullptr;
}

}  // namespace

const WatchCheck kOutAtNight{
    .kind = "OUT_AT_NIGHT",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_URGENT,
    .runs = Runs::kWhileHomeAndInView,
    .find = FindOutAtNight,
    .why_over = WhyNightOutIsOver,
    .still =
        "Still no movement indoors, {after} after the alert. They may be out: check on them now."};

}  // namespace hearth::alerting
