// A sensor in regular use that has stopped firing, while the resident moves elsewhere.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "alerting/watch/check.h"
#include "alerting/wording/phrases.h"

namespace hearth::alerting {
namespace {

constexpr int kDaysToKnowASensor = 5;
// The limit is the run of unused days that would come about by chance this rarely.
constexpr double kChanceOfUnusedRun = 0.002;
// Keeps a sensor that has never missed a day from looking certain to fire.
constexpr double kImaginedUnusedDays = 0.2;
constexpr absl::Duration kShortestDeadTime = absl::Hours(36);
// A cupboard or an appliance is skipped more easily than a room.
constexpr absl::Duration kShortestDeadContactTime = absl::Hours(60);
// After an outage, a trip or a day in one room, every sensor gets a whole day and night to fire.
constexpr absl::Duration kTimeToSettleIn = absl::Hours(30);
// People stay in for days on end, and the weather decides which door they use.
constexpr absl::Duration kShortestDeadDoorTime = absl::Hours(5 * 24);
// Where the person is the likelier reason, the sensor is doubted only after a week.
constexpr absl::Duration kDeadTimeDespiteSigns = absl::Hours(7 * 24);
// A sensor that is heard this often is online. Some report only once a day.
constexpr absl::Duration kOnlineWithin = absl::Hours(36);
// A day counts in full if the resident was up and about for this share of what is usual.
constexpr double kShareOfUsualMovement = 0.6;
// Sensors fell silent together if their last activations are this close.
constexpr absl::Duration kSilentTogether = absl::Hours(18);

absl::Duration ShortestDeadTime(const SensorTrack& track) {
  if (track.outside_door) return kShortestDeadDoorTime;
  return track.sensor->kind() == v1::SENSOR_KIND_CONTACT ? kShortestDeadContactTime
                                                         : kShortestDeadTime;
}

absl::Duration DeadTime(const SensorTrack& track, const SensorHabits& habits) {
  if (habits.days_used < kDaysToKnowASensor || track.sensor->retired())
    return absl::InfiniteDuration();
  const double unused = (habits.days - habits.days_used + kImaginedUnusedDays) / (habits.days + 1);
  return std::max(absl::Hours(24 * std::log(kChanceOfUnusedRun) / std::log(unused)),
                  ShortestDeadTime(track));
}

// The time in which it could have fired and did not. An outage, a trip or days in bed add nothing,
// and neither does the time for which a door stood open.
absl::Duration TimeUnused(const Situation& situation, const SensorTrack& track) {
  const Sightings& seen = situation.seen;
  const double slots_of_a_day =
      std::max(kShareOfUsualMovement * situation.state.habits.up_slots_per_day, 1.0);
  return std::min(seen.last_movement - std::max(track.last_activation, track.last_end),
                  absl::Hours(24 * (seen.up_slots - track.up_slots) / slots_of_a_day));
}

bool IsOnline(const Situation& situation, const SensorTrack& track) {
  return track.last_heard - track.last_activation > kOnlineWithin / 2 &&
         situation.now - track.last_heard < kOnlineWithin;
}

bool RoomStillFires(const Sightings& seen, const SensorTrack& track) {
  const std::string& room = track.sensor->room();
  return !room.empty() && std::ranges::any_of(seen.sensors, [&](const SensorTrack& other) {
    return other.last_movement - track.last_activation > kSilentTogether &&
           other.sensor->room() == room;
  });
}

// Whether another sensor in daily use fell silent with this one. Of those in one room, the busiest
// speaks for the room.
bool FellSilentWithAnother(const Situation& situation, size_t sensor) {
  const std::vector<SensorHabits>& habits = situation.state.sensor_habits;
  const SensorTrack& track = situation.seen.sensors[sensor];
  for (size_t i = 0; i < habits.size(); ++i) {
    const SensorTrack& other = situation.seen.sensors[i];
    if (i == sensor || other.outside_door ||
        absl::AbsDuration(other.last_activation - track.last_activation) > kSilentTogether ||
        DeadTime(other, habits[i]) > 2 * kShortestDeadTime) {
      continue;
    }
    if (other.sensor->room() != track.sensor->room()) {
      if (!RoomStillFires(situation.seen, other)) return true;
    } else if (std::pair(habits[i].activations, i) >
               std::pair(habits[sensor].activations, sensor)) {
      return true;
    }
  }
  return false;
}

Finding DescribeDeadSensor(const Situation& situation, const SensorTrack& track,
                           const SensorHabits& habits, absl::Duration limit) {
  const absl::Duration length = situation.now - track.last_activation;
  Finding finding = SensorFinding(
      track,
      fmt::format("The sensor {} has not fired for {}, since {}, {}while there is movement "
                  "elsewhere. Before that it fired on {} of {} days. It may be the sensor or the "
                  "person: check.",
                  SaySensor(*track.sensor), SayLength(length),
                  SayTime(*situation.state.home, track.last_activation),
                  IsOnline(situation, track) ? "although it is online, and " : "", habits.days_used,
                  habits.days),
      {.measure = "Time since the sensor fired",
       .value = absl::ToDoubleHours(length),
       .limit = absl::ToDoubleHours(limit)});
  finding.evidence[0].set_usual(24.0 * habits.days / habits.activations);
  return finding;
}

void FindSensorDead(const Situation& situation, std::vector<Finding>& findings) {
  const Sightings& seen = situation.seen;
  const absl::Time settling = std::max(seen.returned, situation.state.ExpectedSince(situation.now));
  if (situation.absence != nullptr || seen.last_movement - settling < kTimeToSettleIn ||
      situation.now - seen.last_movement > kLongestNight) {
    return;
  }
  const absl::Time suspect_before = seen.last_movement - kShortestDeadTime;
  for (size_t i = 0; i < situation.state.sensor_habits.size(); ++i) {
    const SensorTrack& track = seen.sensors[i];
    if (track.last_activation > suspect_before) continue;
    const SensorHabits& habits = situation.state.sensor_habits[i];
    const absl::Duration length = TimeUnused(situation, track);
    const absl::Duration limit = DeadTime(track, habits);
    if (length <= limit) continue;
    const std::string& name = track.sensor->name();
    if (situation.IsOngoing(kSensorDead.kind, name) ||
        situation.IsOngoing(kSensorOffline.kind, name) ||
        situation.IsOngoing(kSensorStuck.kind, name) ||
        situation.IsOngoing(kDoorLeftOpen.kind, name)) {
      continue;
    }
    if (length < kDeadTimeDespiteSigns &&
        (IsOnline(situation, track) || situation.IsOngoing(kOneRoomStay.kind) ||
         (!RoomStillFires(seen, track) && FellSilentWithAnother(situation, i)))) {
      continue;
    }
    findings.push_back(DescribeDeadSensor(situation, track, habits, limit));
  }
}

const char* WhyDeadSensorIsOver(const Situation& situation, const v1::Alert& alert) {
  return situation.FindSensor(alert.subject())->last_activation >= RaisedAt(alert)
             ? "The sensor has fired again."
             : nullptr;
}

}  // namespace

const WatchCheck kSensorDead{.kind = "SENSOR_DEAD",
                             .category = v1::ALERT_CATEGORY_EQUIPMENT,
                             .severity = v1::ALERT_SEVERITY_WARNING,
                             .runs = Runs::kAlways,
                             .find = FindSensorDead,
                             .why_over = WhyDeadSensorIsOver};

}  // namespace hearth::alerting
