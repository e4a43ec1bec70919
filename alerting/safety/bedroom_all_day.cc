// Moving in the bedroom and nowhere else, for most of a day.
#include <fmt/format.h>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// In waking hours. At its longest it runs from one noon to the next morning.
constexpr LimitRule kBedroomLimit{.cautious = 8, .factor = 1.5, .least = 6, .most = 12};

void FindBedroomAllDay(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  if (situation.known.LastSensor()->place != Place::kBedroom) return;
  const DailyFigure& usual = situation.state.habits.bedroom_stay;
  const double limit = situation.LimitOr(usual.Limit(kBedroomLimit));
  const double hours =
      kWakingHours.Between(situation.state.clock.Hours(seen.entered), situation.clock);
  if (hours < limit || situation.seen.MayBeOut() || !situation.known.SeesOutside(Place::kBedroom) ||
      situation.IsOngoing(kBedroomAllDay.kind) || situation.IsOngoing(kInactivity.kind)) {
    return;
  }

  const Home& home = situation.state.home();
  findings.push_back(ResidentFinding(
      situation.known.LastSensor(),
      fmt::format("Seen only in the bedroom since {}, and last moved there at {}. They may be "
                  "unable to get up: check on them today.",
                  SayTime(home, seen.entered), SayTime(home, seen.last_movement)),
      {.measure = "Longest stay in the bedroom, between 08:00 and 22:00",
       .value = hours,
       .limit = limit,
       .usual = &usual}));
}

const char* WhyBedroomStayIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.seen.last_outside_bedroom >= RaisedAt(alert)
             ? "There is movement outside the bedroom."
             : nullptr;
}

}  // namespace

const WatchCheck kBedroomAllDay{
    .kind = "BEDROOM_ALL_DAY",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_WARNING,
    .runs = Runs::kWhileHomeAndInView,
    .find = FindBedroomAllDay,
    .why_over = WhyBedroomStayIsOver,
    .still = "Still seen only in the bedroom, {after} after the alert. Check on them now."};

}  // namespace hearth::alerting
