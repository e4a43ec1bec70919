// In the bathroom, moving or not, for much longer than usual.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// Allows for a bath, and for a home where the walk from the bathroom often goes unseen.
constexpr LimitRule kBathroomLimit{.cautious = 2, .factor = 1.5, .margin = 0.25, .least = 1};
// At bedtime and in the night the walk goes unseen more often, and sleep follows it.
constexpr DailyHours kSleepingHours{.start = 21, .length = 9};
constexpr double kShortestNightStayLimit = 1.5;
// A longer limit was learned from sleep after an unseen walk to bed. In such a home a silence says
// nothing about the bathroom, and is left to the inactivity check. Movement there still does.
constexpr double kLongestSilentStayLimit = 4;

double LearnedStayLimit(const Habits& habits, double entered) {
  const double by_day = habits.day_bathroom_stay.Limit(kBathroomLimit);
  if (!kSleepingHours.Hold(entered)) return by_day;
  return std::max(
      {by_day, habits.night_bathroom_stay.Limit(kBathroomLimit), kShortestNightStayLimit});
}

void FindLongBathroomStay(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  if (situation.known.LastSensor()->place != Place::kBathroom) return;
  const Habits& habits = situation.state.habits;
  const LocalClock& clock = situation.state.clock;
  const double learned = LearnedStayLimit(habits, clock.Hours(seen.entered));
  const bool needs_movement = !situation.fixed_limit && learned > kLongestSilentStayLimit;
  const absl::Time entered = needs_movement ? seen.stirring_since : seen.entered;
  const double hours =
      absl::ToDoubleHours((needs_movement ? seen.last_movement : situation.now) - entered);
  const double limit = situation.LimitOr(needs_movement ? kBathroomLimit.cautious : learned);
  if (hours < limit || !situation.known.SeesOutside(Place::kBathroom) ||
      situation.IsOngoing(kLongBathroomStay.kind) || situation.IsOngoing(kInactivity.kind)) {
    return;
  }

  const bool by_night = kHoursOfNight.Hold(clock.Hours(entered));
  const DailyFigure& usual = by_night ? habits.night_bathroom_stay : habits.day_bathroom_stay;
  const Home& home = situation.state.home();
  findings.push_back(ResidentFinding(
      situation.known.LastSensor(),
      fmt::format("Seen only in the bathroom for {}, since {}. The last movement there was at {}. "
                  "Check on them now.",
                  SayLength(situation.now - entered), SayTime(home, entered),
                  SayClock(HourOfDay(clock.Hours(seen.last_movement)))),
      {.measure = by_night ? "Longest bathroom stay, at night" : "Longest bathroom stay, by day",
       .value = hours,
       .limit = limit,
       .usual = needs_movement ? nullptr : &usual}));
}

const char* WhyBathroomStayIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.seen.last_outside_bathroom >= RaisedAt(alert)
             ? "There is movement outside the bathroom."
             : nullptr;
}

}  // namespace

const WatchCheck kLongBathroomStay{
    .kind = "LONG_BATHROOM_STAY",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_URGENT,
    .runs = Runs::kWhileHomeAndInView,
    .find = FindLongBathroomStay,
    .why_over = WhyBathroomStayIsOver,
    .still = "Still seen only in the bathroom: {length}, since {since}. Check on them now."};

}  // namespace hearth::alerting
