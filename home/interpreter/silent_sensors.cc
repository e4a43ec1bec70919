#include "home/interpreter/silent_sensors.h"

#include <algorithm>
#include <cmath>

#include "home/interpreter/night.h"

namespace hearth {
namespace {

constexpr int kDaysToKnowASensor = 5;
// The runs of unused days that would come about by chance this rarely.
constexpr double kChanceOfSuspectRun = 0.1;
constexpr double kChanceOfDeadRun = 0.002;
// From one evening to the morning after next, so that a room is out of view before a whole day
// without it is taken for a change of behaviour.
constexpr absl::Duration kShortestSuspectTime = absl::Hours(20);
constexpr absl::Duration kShortestDeadTime = absl::Hours(36);
// A cupboard or an appliance is skipped more easily than a room.
constexpr absl::Duration kShortestDeadContactTime = absl::Hours(60);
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

// What carers set off is silent when none comes. So until they have come for such a run of days
// without its firing, a sensor is judged by the resident's own use of it.
absl::Duration RunOfChance(const HomeState& home, const SensorState& sensor, double chance) {
  if (sensor.usage.DaysUsed() < kDaysToKnowASensor) return absl::InfiniteDuration();
  const auto run = [&](double chance_unused) {
    return absl::Hours(24 * std::log(chance) / std::log(chance_unused));
  };
  const absl::Duration usual = run(sensor.usage.ChanceUnused());
  // The first of those days may be the one on which it last fired.
  const int attended = home.plan.attended_days - sensor.attended_days - 1;
  return sensor.usage.used_only_in_calls == 0 || absl::Hours(24 * attended) > usual
             ? usual
             : run(sensor.usage.ChanceUnusedAlone());
}

absl::Duration DeadTime(const HomeState& home, const SensorState& sensor) {
  if (sensor.device->retired()) return absl::InfiniteDuration();
  const bool is_used_by_choice = sensor.device->kind() == v1::SENSOR_KIND_CONTACT ||
                                 sensor.device->kind() == v1::SENSOR_KIND_APPLIANCE;
  return std::max(RunOfChance(home, sensor, kChanceOfDeadRun),
                  sensor.outside_door ? kShortestDeadDoorTime
                  : is_used_by_choice ? kShortestDeadContactTime
                                      : kShortestDeadTime);
}

bool RoomStillFires(const HomeState& home, const SensorState& sensor) {
  return std::ranges::any_of(home.sensors, [&](const SensorState& other) {
    return other.room == sensor.room &&
           other.last_movement - sensor.last_activation > kSilentTogether;
  });
}

// Whether `other` is in daily use, and fell silent with `sensor`.
bool FellSilentToo(const HomeState& home, const SensorState& sensor, const SensorState& other) {
  return &other != &sensor && !other.outside_door &&
         absl::AbsDuration(other.last_activation - sensor.last_activation) <= kSilentTogether &&
         DeadTime(home, other) <= 2 * kShortestDeadTime;
}

// Rooms that fall silent together are a resident who no longer gets to them.
bool IsLikelierThePerson(const HomeState& home, const SensorState& sensor) {
  const Whereabouts& resident = home.resident;
  if (IsOnline(home, sensor) || resident.last_movement - resident.in_room_since > kLongestNight) {
    return true;
  }
  return !RoomStillFires(home, sensor) &&
         std::ranges::any_of(home.sensors, [&](const SensorState& other) {
           return other.room != sensor.room && FellSilentToo(home, sensor, other) &&
                  !RoomStillFires(home, other);
         });
}

}  // namespace

Disuse DisuseOf(const HomeState& home, const SensorState& sensor) {
  const Whereabouts& resident = home.resident;
  const absl::Duration silent =
      resident.last_movement - std::max(sensor.last_activation, sensor.last_end);
  if (!sensor.HasFired() || silent < kShortestSuspectTime) return {};
  if (sensor.device->retired()) return {.length = silent, .suspect_from = absl::ZeroDuration()};

  const double slots_of_a_day = std::max(kShareOfUsualMovement * home.day.usual_up_slots, 1.0);
  Disuse disuse{.length = std::min(silent, absl::Hours(24 * (resident.up_slots - sensor.up_slots) /
                                                       slots_of_a_day)),
                .dead_from = DeadTime(home, sensor)};
  // An unused outside door is a resident who stays in.
  if (!sensor.outside_door) {
    disuse.suspect_from =
        std::max(kShortestSuspectTime, RunOfChance(home, sensor, kChanceOfSuspectRun));
  }
  if ((disuse.IsSuspect() || disuse.IsDead()) && IsLikelierThePerson(home, sensor)) {
    disuse.suspect_from = std::max(disuse.suspect_from, kDeadTimeDespiteSigns);
    disuse.dead_from = std::max(disuse.dead_from, kDeadTimeDespiteSigns);
  }
  return disuse;
}

bool IsOnline(const HomeState& home, const SensorState& sensor) {
  return sensor.last_heard - sensor.last_activation > kOnlineWithin / 2 &&
         home.contact.last_heard - sensor.last_heard < kOnlineWithin;
}

bool HasSpokesman(const HomeState& home, const SensorState& sensor) {
  return DisuseOf(home, sensor).length < kDeadTimeDespiteSigns && !RoomStillFires(home, sensor) &&
         std::ranges::any_of(
             home.sensors,
             [&](const SensorState& other) {
               return other.room == sensor.room && FellSilentToo(home, sensor, other) &&
                      std::pair(other.usage.Weight(), &other) >
                          std::pair(sensor.usage.Weight(), &sensor);
             });
}

}  // namespace hearth
