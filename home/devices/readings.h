// The numbers that readings carry: degrees Celsius, percent of humidity, and watts.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hearth/v1/resident.pb.h"

namespace hearth {

// A number in one of those units, from one in a hub's: "°F", "K" or "kW". With no unit it stands as
// it is. Nothing comes back for a unit of something else, such as "lx" or "kWh".
std::optional<double> InStandardUnit(double number, std::string_view unit);

// Whether a sensor's readings are the temperature of a room that the resident lives in.
bool IsIndoorTemperature(const v1::Sensor& sensor);

// A reading is kept as a place on a scale of this many, which is as fine as home sensors are true,
// and lets it share one word with its time and sensor. The scale is part of the store's format.
inline constexpr uint32_t kPlacesOnScale = 3701;
// The nearest, for a finite number.
uint32_t PlaceOnScale(double number);
double NumberAtPlace(uint32_t place);

}  // namespace hearth
