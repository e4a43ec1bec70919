// A device that reports several things, such as motion and temperature, is a sensor for each. This
// reads the fields in which hubs report them, for the bridge and the hook alike.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "home/devices/vocabulary.h"

namespace hearth {

// What a field reports: kWater for "water_leak", kGas for "naturalGas". Nothing comes back for one
// that only mentions it, such as "motion_sensitivity". Occupancy and presence are kMotion.
std::optional<Sense> SenseOfField(std::string_view field);

inline bool IsQuantity(Sense sense) {
  return sense == Sense::kTemperature || sense == Sense::kHumidity || sense == Sense::kPower;
}
inline bool IsHazard(Sense sense) { return sense >= Sense::kSmoke && sense <= Sense::kFall; }

// Whether a field's value says on or off. Nothing comes back for "unknown" or "tested".
std::optional<bool> StateOfWord(std::string_view word);

// The word for a part, which also serves as its class. A button's sense is kUnsure.
std::string_view WordOfPart(Sense sense);

// For hubs that do not list a device's parts. The one that the name speaks of has the device's own
// name, and the others add their word: "Hall Motion", and "Hall Motion temperature".
std::string NameOfPart(std::string_view device, Sense sense);

// A reading in Hearth's unit. Where a hub gives no unit, a temperature that no room has in Celsius
// is in Fahrenheit. Nothing comes back for another unit, or for a device's code for "no reading".
std::optional<double> StandardReading(Sense quantity, double number, std::string_view unit);

}  // namespace hearth
