#include "home/devices/roles.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/times.h"

namespace hearth {
namespace {

struct NamedRole {
  std::string_view word;
  DeviceRole role;
};

constexpr NamedRole kNamedRoles[] = {
    {"motion", {v1::SENSOR_KIND_MOTION}},
    {"presence", {v1::SENSOR_KIND_MOTION, v1::SENSOR_DETAIL_PRESENCE}},
    {"contact", {v1::SENSOR_KIND_CONTACT}},
    {"outside-door", {v1::SENSOR_KIND_OUTSIDE_DOOR}},
    {"outdoors", {v1::SENSOR_KIND_OUTDOORS}},
    {"bed", {v1::SENSOR_KIND_BED_OR_CHAIR, v1::SENSOR_DETAIL_BED}},
    {"chair", {v1::SENSOR_KIND_BED_OR_CHAIR, v1::SENSOR_DETAIL_CHAIR}},
    {"hand-appliance", {v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_BY_HAND}},
    {"cooker", {v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_COOKER}},
    {"automatic-appliance", {v1::SENSOR_KIND_APPLIANCE, v1::SENSOR_DETAIL_AUTOMATIC}},
    {"call-button", {v1::SENSOR_KIND_CALL_BUTTON}},
    {"smoke", {v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_SMOKE}},
    {"carbon-monoxide", {v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_CARBON_MONOXIDE}},
    {"gas", {v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_GAS}},
    {"water", {v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_WATER}},
    {"fall", {v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_FALL}},
    {"temperature", {v1::SENSOR_KIND_READING, v1::SENSOR_DETAIL_TEMPERATURE}},
    {"humidity", {v1::SENSOR_KIND_READING, v1::SENSOR_DETAIL_HUMIDITY}},
    {"power", {v1::SENSOR_KIND_READING, v1::SENSOR_DETAIL_POWER}},
    {"not-used", {v1::SENSOR_KIND_NOT_USED}},
};

}  // namespace

void SetRole(DeviceRole role, v1::Sensor& sensor) {
  sensor.set_kind(role.kind);
  sensor.set_detail(role.detail);
}

std::string_view RoleWord(DeviceRole role) {
  const auto* named = std::ranges::find(kNamedRoles, role, &NamedRole::role);
  return named == std::end(kNamedRoles) ? "" : named->word;
}

std::optional<DeviceRole> RoleOfWord(std::string_view word) {
  const std::string spelled =
      absl::StrReplaceAll(absl::AsciiStrToLower(std::string(word)), {{"_", "-"}, {" ", "-"}});
  const auto* named = std::ranges::find(kNamedRoles, spelled, &NamedRole::word);
  return named == std::end(kNamedRoles) ? std::nullopt : std::optional(named->role);
}

std::vector<std::string_view> RoleWords() {
  std::vector<std::string_view> words;
  for (const NamedRole& named : kNamedRoles) words.push_back(named.word);
  return words;
}

google::protobuf::RepeatedPtrField<std::string> UnplacedSensors(const v1::Resident& resident) {
  google::protobuf::RepeatedPtrField<std::string> names;
  for (const v1::Sensor& sensor : resident.sensors()) {
    if (IsUnplaced(sensor)) *names.Add() = sensor.name();
  }
  return names;
}

bool IsUnderTest(const v1::Sensor& sensor, absl::Time time) {
  return sensor.has_test_end_time() && time >= FromProto(sensor.test_start_time()) &&
         time < FromProto(sensor.test_end_time());
}

}  // namespace hearth
