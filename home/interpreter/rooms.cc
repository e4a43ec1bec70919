#include "home/interpreter/rooms.h"

#include <algorithm>

#include "home/interpreter/silent_sensors.h"

namespace hearth {
namespace {

// Losing a smaller share of a room's movement leaves its figures usable.
constexpr double kShareOfMainSensors = 1.0 / 3;
// The same for a room's share of the home's.
constexpr double kShareOfMajorRoom = 0.05;
// After this, a room that goes on without a sensor, or a home without a room, is learned anew.
constexpr absl::Duration kTimeToDoWithout = absl::Hours(14 * 24);
// A replacement may be installed this long before the old sensor is taken away.
constexpr absl::Duration kLongestOverlap = absl::Hours(7 * 24);
// What first fires this soon after the home was first heard was there from the start.
constexpr absl::Duration kFirstDay = absl::Hours(24);

bool Replaces(const SensorState& later, const SensorState& earlier) {
  return later.room == earlier.room && later.first_activation > earlier.first_activation &&
         later.last_activation > earlier.last_activation &&
         later.first_activation >= earlier.last_activation - kLongestOverlap;
}

bool IsGone(const HomeState& home, const SensorState& sensor) {
  const Disuse disuse = DisuseOf(home, sensor);
  return disuse.IsSuspect() && (sensor.device->retired() || disuse.length > kTimeToDoWithout);
}

bool IsReplaced(const HomeState& home, const SensorState& sensor) {
  return DisuseOf(home, sensor).IsSuspect() &&
         std::ranges::any_of(home.sensors, [&](auto& other) { return Replaces(other, sensor); });
}

bool IsReplacement(const HomeState& home, const SensorState& sensor) {
  return std::ranges::any_of(home.sensors, [&](const SensorState& other) {
    return Replaces(sensor, other) && DisuseOf(home, other).IsSuspect();
  });
}

std::optional<Spell> Misfiring(const HomeState& home, const SensorState& sensor) {
  if (sensor.straying.found) return Spell{sensor.straying.since, absl::InfiniteFuture()};
  if (!sensor.chatter.found) return std::nullopt;
  return Spell{sensor.chatter.start, sensor.IsChattering(home.contact.last_heard)
                                         ? absl::InfiniteFuture()
                                         : sensor.chatter.last};
}

}  // namespace

RoomSight SightOf(const HomeState& home, int room) {
  RoomSight sight{.room = home.sensors[room].device->room()};
  std::vector<const SensorState*> sensors;
  double of_home = 0;
  double of_room = 0;
  for (const SensorState& sensor : home.sensors) {
    of_home += sensor.usage.Weight();
    if (sensor.room != room || !sensor.sees_resident || !sensor.HasFired()) continue;
    if (IsReplaced(home, sensor)) continue;
    sensors.push_back(&sensor);
    of_room += sensor.usage.Weight();
  }
  const auto is_gone = [&](const SensorState* sensor) { return IsGone(home, *sensor); };
  const bool all_gone = std::ranges::all_of(sensors, is_gone);
  sight.major = of_room >= kShareOfMajorRoom * of_home && !all_gone;

  double silent = 0;
  absl::Time silent_since = absl::InfinitePast();
  for (const SensorState* sensor : sensors) {
    const bool is_main = sensor->usage.Weight() >= kShareOfMainSensors * of_room;
    if (!all_gone && is_gone(sensor)) {
      if (is_main) sight.same_since = std::max(sight.same_since, sensor->last_activation);
      continue;
    }
    if (DisuseOf(home, *sensor).IsSuspect()) {
      silent += sensor->usage.Weight();
      silent_since = std::max(silent_since, sensor->last_activation);
    }
    if (!is_main) continue;
    if (sensor->first_activation > home.contact.first_heard + kFirstDay &&
        !IsReplacement(home, *sensor)) {
      sight.same_since = std::max(sight.same_since, sensor->first_activation);
    }
    // Its ticks may have been taken for visits long before they were found.
    if (sensor->clockwork.Lasts(home.contact.last_heard)) {
      sight.same_since = std::max(sight.same_since, sensor->clockwork.first_tick);
    }
    const std::optional<Spell> spell = Misfiring(home, *sensor);
    if (spell && (!sight.misfiring || spell->end > sight.misfiring->end)) sight.misfiring = spell;
  }
  if (silent > kShareOfMainSensors * of_room) sight.silent_since = silent_since;
  if (sight.misfiring && sight.misfiring->end == absl::InfiniteFuture() &&
      home.contact.last_heard - sight.misfiring->start > kTimeToDoWithout) {
    sight.major = false;
  }
  return sight;
}

void NoteMisfiring(const HomeState& home, const SensorState& sensor, absl::Time end,
                   Journal* journal) {
  if (journal == nullptr || sensor.device->room().empty()) return;
  const RoomSight sight = SightOf(home, sensor.room);
  if (!sight.misfiring) return;
  journal->blindness.push_back({{sight.misfiring->start, end}, sight.room});
}

std::vector<RoomSight> SightOfRooms(const HomeState& home) {
  std::vector<bool> is_listed(home.sensors.size());
  std::vector<RoomSight> rooms;
  for (const SensorState& sensor : home.sensors) {
    const bool is_long_gone =
        sensor.device->retired() && home.contact.last_heard - sensor.last_heard > kTimeToDoWithout;
    if (is_listed[sensor.room] || sensor.device->room().empty() || !sensor.sees_resident ||
        !sensor.HasFired() || is_long_gone) {
      continue;
    }
    is_listed[sensor.room] = true;
    rooms.push_back(SightOf(home, sensor.room));
  }
  std::ranges::sort(rooms, {}, &RoomSight::room);
  return rooms;
}

}  // namespace hearth
