// A resident's home and its events, as the detectors see them.
#pragma once

#include <cstdint>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

// A reading is a number, and never an activation. Whether an activation is the resident's depends
// on its sensor: see WitnessesOf.
enum class Value : uint8_t { kActive, kInactive, kHeartbeat, kReading };

struct Event {
  // `sensor` of a heartbeat from the hub itself.
  static constexpr uint16_t kHub = 0xFFFF;
  static constexpr int8_t kNoBattery = -1;

  absl::Time time;
  uint16_t sensor = 0;  // An index into Resident.sensors.
  Value value = Value::kActive;
  int8_t battery_percent = kNoBattery;
  // Of a reading: degrees Celsius, percent of humidity, or watts, which is what an appliance
  // reports.
  float number = 0;

  bool operator==(const Event&) const = default;
};

// In a replay the resident lists sensors that have sent nothing yet. A detector that drew anything
// from those would be looking ahead.
struct Home {
  v1::Resident resident;
  absl::TimeZone zone;

  absl::CivilDay DateOf(absl::Time time) const { return absl::ToCivilDay(time, zone); }
  absl::Time StartOf(absl::CivilDay date) const { return absl::FromCivil(date, zone); }

  // 06:00 on `date`, when its night is over: the resident is evaluated, and the day before is
  // summarised for good.
  absl::Time MorningOf(absl::CivilDay date) const {
    return absl::FromCivil(absl::CivilHour(date) + 6, zone);
  }
};

}  // namespace hearth
