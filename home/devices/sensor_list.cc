#include "home/devices/sensor_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/event_limits.h"
#include "home/devices/placement.h"
#include "home/devices/roles.h"
#include "home/devices/vocabulary.h"

namespace hearth {
namespace {

// Long enough to install a home, and an alarm that was left in test is live again the same day.
constexpr absl::Duration kLongestTest = absl::Hours(4);

int PlaceOfSensor(std::string_view name, v1::Resident& resident) {
  const auto& sensors = resident.sensors();
  const auto place =
      static_cast<int>(std::ranges::find(sensors, name, &v1::Sensor::name) - sensors.begin());
  if (place == sensors.size()) {
    resident.add_sensors()->set_name(std::string(name));
    CompleteSensor(*resident.mutable_sensors(place));
  }
  return place;
}

absl::Status RefuseSensor(const v1::Sensor& sensor, std::string_view why) {
  return absl::InvalidArgumentError(fmt::format("sensor \"{}\" {}", sensor.name(), why));
}

void InheritRoom(const v1::Sensor& old, v1::Origin origin, v1::Sensor& sensor) {
  if (old.room().empty() && old.room_origin() != v1::ORIGIN_PERSON) return;
  sensor.set_room(old.room());
  sensor.set_room_origin(origin);
}

void InheritRole(const v1::Sensor& old, v1::Origin origin, v1::Sensor& sensor) {
  if (old.kind() == v1::SENSOR_KIND_UNSPECIFIED) return;
  SetRole(RoleOf(old), sensor);
  sensor.set_kind_origin(origin);
}

void Succeed(v1::Sensor& old, v1::Sensor& sensor) {
  sensor.set_replaces(old.name());
  if (sensor.retired()) sensor.set_retired(false);
  old.set_retired(true);
  if (old.replaces() == sensor.name()) old.clear_replaces();
}

absl::Status AcceptSuccessor(const std::string& old_name, v1::Sensor& sensor,
                             v1::Resident& resident) {
  auto& sensors = *resident.mutable_sensors();
  const auto old = std::find_if(sensors.begin(), sensors.end(),
                                [&](const v1::Sensor& s) { return s.name() == old_name; });
  if (old == sensors.end() || old_name == sensor.name()) {
    return RefuseSensor(sensor, "can replace only another sensor of this home");
  }
  InheritRoom(*old, v1::ORIGIN_PERSON, sensor);
  InheritRole(*old, v1::ORIGIN_PERSON, sensor);
  Succeed(*old, sensor);
  return absl::OkStatus();
}

// A person's choices go with the device. But it is often renamed because it was moved, so a new
// name that gives a new room is believed.
void FollowRename(v1::Sensor& old, v1::Sensor& sensor) {
  v1::Sensor unedited = old;
  unedited.clear_room();
  unedited.clear_room_origin();
  CompleteSensor(unedited);
  const bool has_moved = !sensor.room().empty() && sensor.room() != unedited.room();
  const auto carried = [](v1::Origin origin) {
    return origin == v1::ORIGIN_PERSON ? origin : v1::ORIGIN_PREDECESSOR;
  };
  if (sensor.room_origin() != v1::ORIGIN_PERSON && !has_moved) {
    InheritRoom(old, carried(old.room_origin()), sensor);
    CompleteSensor(sensor);
  }
  if (sensor.kind_origin() != v1::ORIGIN_PERSON &&
      (old.kind_origin() == v1::ORIGIN_PERSON || sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED)) {
    InheritRole(old, carried(old.kind_origin()), sensor);
  }
  if (old.has_inverted() && !sensor.has_inverted()) sensor.set_inverted(old.inverted());
  // So that going back to the old name is a rename too.
  old.mutable_device()->clear_hardware_id();
  Succeed(old, sensor);
}

int TakeDescription(std::string_view name, const v1::DeviceDescription& device,
                    v1::Resident& resident) {
  const int place = PlaceOfSensor(name, resident);
  v1::Sensor& sensor = *resident.mutable_sensors(place);
  if (!DescribeSensor(device, sensor) || device.hardware_id().empty()) return place;
  for (v1::Sensor& old : *resident.mutable_sensors()) {
    // Different classes under one id are the parts of one device, and none replaces another.
    if (&old != &sensor && old.device().hardware_id() == device.hardware_id() &&
        old.device().hub() == sensor.device().hub() &&
        std::ranges::equal(old.device().classes(), sensor.device().classes())) {
      FollowRename(old, sensor);
    }
  }
  return place;
}

// The sensors whose places `has_joined` picks take the spelling that their room has already. So a
// room is respelled by giving the new spelling for every sensor in it.
void SpellRoomsAlike(const std::function<bool(int place)>& has_joined, v1::Resident& resident) {
  std::map<std::string, std::string> spellings;
  for (const bool joining : {false, true}) {
    for (int place = 0; place < resident.sensors_size(); ++place) {
      v1::Sensor& sensor = *resident.mutable_sensors(place);
      if (has_joined(place) != joining) continue;
      const std::string plain = PlainSpelling(sensor.room());
      const std::string& spelling = spellings.emplace(plain, sensor.room()).first->second;
      if (joining && !plain.empty()) sensor.set_room(spelling);
    }
  }
}

// What the sensor is does not change with that, though its room may have been the evidence.
void TakeOutOfRoom(v1::Sensor& sensor) {
  sensor.clear_room();
  sensor.set_room_origin(v1::ORIGIN_PERSON);
  if (WasInferred(sensor.kind_origin())) sensor.set_kind_origin(v1::ORIGIN_PREDECESSOR);
}

absl::Status SetTest(absl::Time end, absl::Time now, v1::Sensor& sensor) {
  const bool under_test = IsUnderTest(sensor, now);
  if (end <= now) {
    if (under_test) *sensor.mutable_test_end_time() = ToProto(now);
    return absl::OkStatus();
  }
  if (!IsAlarm(sensor)) return RefuseSensor(sensor, "is no call button or alarm, so has no test");
  if (end > now + kLongestTest) return RefuseSensor(sensor, "can be in test for 4 hours at most");
  if (!under_test) *sensor.mutable_test_start_time() = ToProto(now);
  *sensor.mutable_test_end_time() = ToProto(end);
  return absl::OkStatus();
}

absl::Status EditSensor(const v1::Sensor& given, absl::Time now, v1::Resident& resident) {
  v1::Sensor& sensor = *resident.mutable_sensors(PlaceOfSensor(given.name(), resident));
  const v1::Sensor before = sensor;
  TakeDescription(given.name(), given.device(), resident);
  if (!given.replaces().empty() && given.replaces() != sensor.replaces()) {
    RETURN_IF_ERROR(AcceptSuccessor(given.replaces(), sensor, resident));
  }
  // A value that says it was inferred is a person's all the same, if it is not what Hearth infers.
  const auto is_chosen = [](v1::Origin origin, const auto& value, const auto& was, const auto& is) {
    return origin == v1::ORIGIN_UNSPECIFIED || origin == v1::ORIGIN_PERSON ||
           (value != was && value != is);
  };
  v1::Sensor inferred = given;
  inferred.clear_kind();
  CompleteSensor(inferred);
  if (!given.room().empty() &&
      is_chosen(given.room_origin(), given.room(), before.room(), inferred.room())) {
    sensor.set_room(given.room());
    sensor.set_room_origin(v1::ORIGIN_PERSON);
  }
  if (given.room().empty() && given.room_origin() == v1::ORIGIN_PERSON) TakeOutOfRoom(sensor);
  DeviceRole role = RoleOf(given);
  // A program that knows nothing of details changes the kind, and sends back the old kind's detail.
  if (role.kind != before.kind() && role.detail == before.detail()) role.detail = {};
  if (role.kind != v1::SENSOR_KIND_UNSPECIFIED &&
      is_chosen(given.kind_origin(), role, RoleOf(before), RoleOf(inferred))) {
    SetRole(role, sensor);
    sensor.set_kind_origin(v1::ORIGIN_PERSON);
  }
  if (given.has_retired()) sensor.set_retired(given.retired());
  if (given.has_inverted()) sensor.set_inverted(given.inverted());
  CompleteSensor(sensor);
  if (role != DeviceRole() &&
      (role.kind == v1::SENSOR_KIND_UNSPECIFIED || RoleWord(RoleOf(sensor)).empty())) {
    return RefuseSensor(sensor, "needs a known kind, and a detail that goes with it");
  }
  if (!given.has_test_end_time() ||
      FromProto(given.test_end_time()) == FromProto(sensor.test_end_time())) {
    return absl::OkStatus();
  }
  return SetTest(FromProto(given.test_end_time()), now, sensor);
}

}  // namespace

absl::Status EditSensors(const v1::Resident& given, absl::Time now, v1::Resident& resident) {
  if (given.sensors_size() > kMostSensors) {
    return absl::InvalidArgumentError(fmt::format("a home has at most {} sensors, and {} are given",
                                                  kMostSensors, given.sensors_size()));
  }
  std::vector<std::string> rooms;
  for (const v1::Sensor& sensor : resident.sensors()) rooms.push_back(sensor.room());
  for (const v1::Sensor& sensor : given.sensors())
    RETURN_IF_ERROR(EditSensor(sensor, now, resident));
  const auto has_joined = [&](int place) {
    return place >= std::ssize(rooms) || resident.sensors(place).room() != rooms[place];
  };
  SpellRoomsAlike(has_joined, resident);
  return absl::OkStatus();
}

int RegisterSensor(std::string_view name, const v1::DeviceDescription& device,
                   v1::Resident& resident) {
  const int place = TakeDescription(name, device, resident);
  // The usual rooms have one spelling, which saves most sensors a look at all the others.
  if (const std::string& room = resident.sensors(place).room();
      !room.empty() && CanonicalRoom(room).empty()) {
    SpellRoomsAlike([&](int other) { return other == place; }, resident);
  }
  return place;
}

}  // namespace hearth
