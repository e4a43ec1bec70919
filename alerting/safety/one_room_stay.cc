// Moving in one room and nowhere else, for longer than anyone goes without the bathroom.
// Someone who stirs on the floor never falls silent, and neither does a sensor that misfires at
// random.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

// The cautious limit allows for a night in an armchair.
constexpr LimitRule kOneRoomLimit{.cautious = 14, .factor = 1.5, .least = 8};

bool MovedOutside(const Situation& situation, const std::string& room, absl::Time since) {
  return std::ranges::any_of(situation.known.sensors, [&](const SensorState& sensor) {
    return sensor.last_movement > since && !sensor.device->retired() &&
           sensor.device->room() != room;
  });
}

void FindOneRoomStay(const Situation& situation, std::vector<Finding>& findings) {
  const Whereabouts& seen = situation.seen;
  const double hours = absl::ToDoubleHours(seen.last_movement - seen.in_room_since);
  if (hours < situation.LimitOr(kOneRoomLimit.least)) return;
  const SensorState& last = *situation.known.LastSensor();
  const std::string& room = last.device->room();
  const DailyFigure& usual = situation.state.habits.one_room_stay;
  const double limit = situation.LimitOr(usual.Limit(kOneRoomLimit));
  if (hours < limit || last.place == Place::kBedroom || last.place == Place::kBathroom ||
      room.empty() || !MovedOutside(situation, room, absl::InfinitePast()) ||
      situation.IsOngoing(kOneRoomStay.kind) || situation.IsOngoing(kInactivity.kind)) {
    return;
  }

  findings.push_back(ResidentFinding(
      &last,
      fmt::format("Seen in only one room ({}) for {}, since {}. They may be unable to get up, or "
                  "a sensor may be at fault: check on them now.",
                  room, SayLength(situation.now - seen.in_room_since),
                  SayTime(situation.state.home(), seen.in_room_since)),
      {.measure = "Longest stay in one room other than the bedroom or bathroom",
       .value = hours,
       .limit = limit,
       .usual = &usual}));
}

const char* WhyOneRoomStayIsOver(const Situation& situation, const v1::Alert& alert) {
  return MovedOutside(situation, alert.rooms(0), RaisedAt(alert))
             ? "There is movement in another room."
             : nullptr;
}

}  // namespace

const WatchCheck kOneRoomStay{
    .kind = "ONE_ROOM_STAY",
    .category = v1::ALERT_CATEGORY_SAFETY,
    .severity = v1::ALERT_SEVERITY_URGENT,
    .runs = Runs::kWhileHomeAndInView,
    .find = FindOneRoomStay,
    .why_over = WhyOneRoomStayIsOver,
    .still = "Still seen in only one room, {after} after the alert. Check on them now."};

}  // namespace hearth::alerting
