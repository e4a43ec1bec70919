#include "home/devices/earlier_sensors.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "home/devices/placement.h"
#include "home/devices/roles.h"
#include "home/devices/vocabulary.h"

namespace hearth {
namespace {

// These words are part of that format, and never change.
v1::SensorKind KindInferredThen(const v1::Sensor& sensor) {
  const std::vector<std::string> words = WordsOfName(sensor.name());
  const auto has = [&](std::string_view terms) {
    for (size_t i = 0; i < words.size(); ++i) {
      for (const std::string& term : {words[i], i > 0 ? words[i - 1] + words[i] : words[i]}) {
        if (terms.find(" " + term + " ") != std::string_view::npos) return true;
      }
    }
    return false;
  };
  if (has(" motion pir occupancy presence movement ")) return v1::SENSOR_KIND_MOTION;
  if (has(" frontdoor backdoor reardoor sidedoor maindoor outsidedoor outerdoor exteriordoor"
          " externaldoor entrancedoor entrydoor exitdoor patiodoor gardendoor porchdoor streetdoor"
          " doorfront doorback ")) {
    return v1::SENSOR_KIND_OUTSIDE_DOOR;
  }
  if (has(" door contact magnetic reed opening window drawer cupboard cabinet wardrobe pressure mat"
          " electric plug flush toiletflush fridge refrigerator freezer microwave kettle oven"
          " toaster cooker dishwasher washingmachine ")) {
    return v1::SENSOR_KIND_CONTACT;
  }
  if (words.size() == 2 && absl::ascii_isdigit(words[1].front())) {
    if (words[0] == "d") return v1::SENSOR_KIND_CONTACT;
    if (words[0] == "m" || words[0] == "ma") return v1::SENSOR_KIND_MOTION;
  }
  return sensor.room().empty() ? v1::SENSOR_KIND_UNSPECIFIED : v1::SENSOR_KIND_MOTION;
}

void UpgradeSensor(v1::Sensor& sensor) {
  const v1::SensorKind kind = sensor.kind();
  const bool was_inferred = kind == KindInferredThen(sensor);
  v1::Sensor by_name;
  by_name.set_name(sensor.name());
  CompleteSensor(by_name);
  // A file's location was taken for a room even when it was "Pendant".
  const bool is_no_room = sensor.room() == sensor.name() && RoomOfLocation(sensor.room()).empty();
  if (sensor.room() == by_name.room() || (was_inferred && is_no_room)) sensor.clear_room();
  if (was_inferred) sensor.clear_kind();
  const std::string room = sensor.room();
  CompleteSensor(sensor);
  // Alerts and habits know a room by its stored spelling.
  if (!room.empty()) sensor.set_room(room);
  // The "Cooker" may be a contact on its door, and counts as movement either way.
  const bool is_doubtful = sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED ||
                           sensor.detail() == v1::SENSOR_DETAIL_BY_HAND ||
                           sensor.detail() == v1::SENSOR_DETAIL_COOKER;
  if (is_doubtful && kind != v1::SENSOR_KIND_UNSPECIFIED) {
    SetRole({kind}, sensor);
    sensor.set_kind_origin(v1::ORIGIN_PREDECESSOR);
  }
}

}  // namespace

void UpgradeSensors(v1::Resident& resident) {
  for (v1::Sensor& sensor : *resident.mutable_sensors()) UpgradeSensor(sensor);
}

}  // namespace hearth
