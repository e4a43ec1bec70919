// Not out of the bedroom by well after the usual time, although perhaps stirring there.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// On the clock: two hours after a late morning, and never before ten.
constexpr LimitRule kRisingLimit{.cautious = 12, .quantile = 0.95, .margin = 2, .least = 10};
// Later than this after the limit, the day is the business of the other checks.
constexpr double kHoursToRaiseNotUp = 4;

void FindNotUp(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  const DailyFigure& rising = situation.state.habits.rising;
  const double hour = HourOfDay(situation.clock);
  const double soonest = situation.LimitOr(kRisingLimit.least);
  if (hour < soonest) return;
  if (seen.rising.MayHaveRisen(situation.now) || seen.MayBeOut()) return;
  const double earliest =
      situation.clock - hour + std::min<double>(kEarliestRisingHour, soonest - 1);
  const LocalClock& clock = situation.state.clock;
  // A learned limit also needs them not to have left the bedroom at all.
  if (!situation.fixed_limit && clock.Hours(seen.last_outside_bedroom) >= earliest) return;
  const double limit = situation.LimitOr(rising.Limit(kRisingLimit));
  if (hour < limit || hour > limit + kHoursToRaiseNotUp) return;
  // They may have been up while the home could not be seen.
  if (clock.Hours(std::max(situation.known.contact.resumed, situation.fleet_outage_until)) >=
      earliest)
    return;
  if (!situation.known.SeesOutside(Place::kBedroom) || situation.IsOngoing(kNotUp.kind) ||
      situation.IsOngoing(kInactivity.kind) || situation.IsOngoing(kBedroomAllDay.kind)) {
    return;
  }

  findings.push_back(ResidentFinding(
      situation.known.LastSensor(),
      fmt::format(
          "Not up by {}{}. The last movement was at {}, at the sensor {}. Check on them now.",
          SayClock(hour),
          rising.IsLearned() ? ", and usually up by " + SayClock(rising.usual()) : "",
          SayTime(situation.state.home(), seen.last_movement),
          SaySensor(*situation.known.LastSensor()->device)),
      {.measure = "Rising time",
       .unit = "clock",
       .value = hour,
       .limit = limit,
       .usual = &rising}));
}

const char* WhyNotUpIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.seen.last_outside_bedroom >= RaisedAt(alert) ? "They are up." : nullptr;
}

}  // namespace

const WatchCheck kNotUp{.kind = "MORNING_INACTIVITY",
                        .category = v1::ALERT_CATEGORY_SAFETY,
                        .severity = v1::ALERT_SEVERITY_URGENT,
                        .runs = Runs::kWhileHomeAndInView,
                        .find = FindNotUp,
                        .why_over = WhyNotUpIsOver};

}  // namespace hearth::alerting
