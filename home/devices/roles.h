// What a device is to Hearth: its kind, and the detail that some kinds have.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

struct DeviceRole {
  v1::SensorKind kind = v1::SENSOR_KIND_UNSPECIFIED;
  v1::SensorDetail detail = v1::SENSOR_DETAIL_UNSPECIFIED;

  bool operator==(const DeviceRole&) const = default;
};

inline DeviceRole RoleOf(const v1::Sensor& sensor) { return {sensor.kind(), sensor.detail()}; }
void SetRole(DeviceRole role, v1::Sensor& sensor);

// The word for a role in commands, home files and exports, such as "outside-door" or "smoke". It is
// empty for a device that cannot be placed, and for a detail that does not go with its kind.
std::string_view RoleWord(DeviceRole role);
std::optional<DeviceRole> RoleOfWord(std::string_view word);
std::vector<std::string_view> RoleWords();

// Whether a person should be asked what it is.
inline bool IsUnplaced(const v1::Sensor& sensor) {
  return sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED && !sensor.retired();
}
// The names of all such.
google::protobuf::RepeatedPtrField<std::string> UnplacedSensors(const v1::Resident& resident);

// A call button or a hazard alarm.
inline bool IsAlarm(const v1::Sensor& sensor) {
  return sensor.kind() == v1::SENSOR_KIND_CALL_BUTTON || sensor.kind() == v1::SENSOR_KIND_HAZARD;
}

// Whether an alarm that went off at `time` was being tried by an installer.
bool IsUnderTest(const v1::Sensor& sensor, absl::Time time);

}  // namespace hearth
