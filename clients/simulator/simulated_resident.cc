#include "clients/simulator/simulated_resident.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace hearth::clients {

std::string SimulatedResident::Id() const {
  return fmt::format("simulated-{}-{:03}", seed, number);
}

v1::Resident SimulatedResident::ToResident() const {
  v1::Resident resident;
  resident.set_id(Id());
  resident.set_display_name(fmt::format("Simulated resident {}", number));
  resident.set_timezone(zone.name());
  for (const SimulatedSensorInfo& info : std::span(kSimulatedSensors).first(kHubItself)) {
    v1::Sensor& sensor = *resident.add_sensors();
    sensor.set_name(std::string(info.name));
    sensor.set_room(std::string(info.room));
    sensor.set_kind(info.kind);
  }
  return resident;
}

absl::Time UsualStart(Change change, absl::Time end, absl::TimeZone zone) {
  const int days = std::ranges::find(kChanges, change, &ChangeInfo::change)->days_to_show;
  const absl::CivilMinute midnight = absl::ToCivilDay(end, zone) - days;
  return absl::FromCivil(midnight + 10 * 60 + 30, zone);
}

}  // namespace hearth::clients
