#include "clients/simulator/simulated_resident.h"

#include <fmt/format.h>

#include <algorithm>

namespace hearth::clients {

std::string SimulatedResident::Id() const {
  return fmt::format("simulated-{}-{:03}", seed, number);
}

bool SimulatedResident::Has(SimulatedSensor sensor) const {
  const bool has_others =
      has_every_device || (written && written->change >= Change::kPendant && !HasCarers());
  if (sensor == kKettle || sensor == kCooker) return !has_others;
  if (sensor == kUnplacedDevice) return has_every_device;
  return sensor <= kHubItself || has_others;
}

v1::Resident SimulatedResident::ToResident() const {
  v1::Resident resident;
  resident.set_id(Id());
  resident.set_display_name(fmt::format("Simulated resident {}", number));
  resident.set_timezone(zone.name());
  for (size_t i = 0; i < kSimulatedSensors.size(); ++i) {
    if (i == kHubItself || !Has(static_cast<SimulatedSensor>(i))) continue;
    const SimulatedSensorInfo& info = kSimulatedSensors[i];
    v1::Sensor& sensor = *resident.add_sensors();
    sensor.set_name(std::string(info.name));
    sensor.set_room(std::string(info.room));
    sensor.set_kind(info.kind);
    sensor.set_detail(info.detail);
  }
  return resident;
}

absl::Time UsualStart(Change change, absl::Time end, absl::TimeZone zone) {
  const int days = std::ranges::find(kAllChanges, change, &ChangeInfo::change)->days_to_show;
  const absl::CivilMinute midnight = absl::ToCivilDay(end, zone) - days;
  return absl::FromCivil(midnight + 10 * 60 + 30, zone);
}

}  // namespace hearth::clients
