#include "home/devices/witnesses.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "home/devices/placement.h"

namespace hearth {
namespace {

Shows ShownIndoors(const v1::Sensor& sensor) {
  switch (sensor.kind()) {
    case v1::SENSOR_KIND_MOTION:
      return sensor.detail() == v1::SENSOR_DETAIL_PRESENCE ? Shows::kPresence : Shows::kMovement;
    case v1::SENSOR_KIND_CONTACT:
      return Shows::kMovement;
    case v1::SENSOR_KIND_BED_OR_CHAIR:
      return sensor.detail() == v1::SENSOR_DETAIL_CHAIR ? Shows::kChair : Shows::kBed;
    case v1::SENSOR_KIND_APPLIANCE:
      return sensor.detail() == v1::SENSOR_DETAIL_BY_HAND ||
                     sensor.detail() == v1::SENSOR_DETAIL_COOKER
                 ? Shows::kMovement
                 : Shows::kNothing;
    default:
      return Shows::kNothing;
  }
}

// Z-Wave reports one door twice, as "is open" and as "is closed". Both start as "off".
bool MirrorsAnother(const v1::Sensor& sensor, const v1::Resident& resident) {
  const std::string upright =
      absl::StrReplaceAll(absl::AsciiStrToLower(sensor.name()), {{"closed", "open"}});
  return std::ranges::any_of(resident.sensors(), [&](const v1::Sensor& other) {
    return !other.inverted() && !other.retired() && other.kind() == sensor.kind() &&
           absl::AsciiStrToLower(other.name()) == upright;
  });
}

}  // namespace

std::vector<Witness> WitnessesOf(const v1::Resident& resident) {
  std::vector<Witness> witnesses;
  bool seen_indoors = false;
  for (const v1::Sensor& sensor : resident.sensors()) {
    Witness& witness = witnesses.emplace_back(Witness{.inverted = sensor.inverted()});
    if (sensor.inverted() && MirrorsAnother(sensor, resident)) continue;
    if (sensor.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR) {
      witness.shows = Shows::kOutsideDoor;
    } else if (!IsOutdoors(sensor.room())) {
      witness.shows = ShownIndoors(sensor);
      seen_indoors |= witness.shows != Shows::kNothing;
    }
  }
  for (int i = 0; i < resident.sensors_size() && !seen_indoors; ++i) {
    if (resident.sensors(i).kind() == v1::SENSOR_KIND_UNSPECIFIED) {
      witnesses[i].shows = Shows::kMovement;
    }
  }
  return witnesses;
}

}  // namespace hearth
