#include "clients/bridge/hub.h"

#include <cmath>
#include <cstdio>

#include "absl/strings/str_split.h"
#include "clients/cli/output.h"

namespace hearth::clients {

std::vector<std::string> LevelsBelow(std::string_view base, std::string_view topic) {
  if (!topic.starts_with(std::string(base) + "/")) return {};
  return absl::StrSplit(std::string(topic.substr(base.size() + 1)), '/');
}

Claim::Sensing SensingOfState(const v1::Sensor& sensor) {
  if (sensor.kind() == v1::SENSOR_KIND_HAZARD) return Claim::kHazard;
  if (sensor.kind() == v1::SENSOR_KIND_CALL_BUTTON) return Claim::kCall;
  return sensor.kind() == v1::SENSOR_KIND_MOTION ? Claim::kMotion : Claim::kContact;
}

std::optional<int> BatteryPercent(double number) {
  if (number >= 0 && number <= 100) return static_cast<int>(std::lround(number));
  return std::nullopt;
}

void Say(std::string_view text) { std::fputs((Printable(text) + "\n").c_str(), stderr); }

}  // namespace hearth::clients
