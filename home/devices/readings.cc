#include "home/devices/readings.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "home/devices/placement.h"

namespace hearth {
namespace {

// In tenths, so that every number on the scale is an exact quotient.
struct ScalePart {
  int from;
  int step;
  uint32_t first_place;
};

constexpr ScalePart kScale[] = {
    {-500, 1, 0}, {1500, 10, 2000}, {10'000, 100, 2850}, {50'000, 1000, 3250}};

}  // namespace

std::optional<double> InStandardUnit(double number, std::string_view unit) {
  const std::string plain =
      absl::StrReplaceAll(absl::AsciiStrToLower(std::string(unit)),
                          {{"°", ""}, {"º", ""}, {" ", ""}, {"℃", "c"}, {"℉", "f"}});
  if (plain == "f" || plain == "fahrenheit") return (number - 32) / 1.8;
  if (plain == "k") return number - 273.15;
  if (plain == "kw") return number * 1000;
  for (const std::string_view same : {"", "c", "celsius", "%", "%rh", "w", "watt", "watts"}) {
    if (plain == same) return number;
  }
  return std::nullopt;
}

bool IsIndoorTemperature(const v1::Sensor& sensor) {
  const std::string& room = sensor.room();
  return sensor.detail() == v1::SENSOR_DETAIL_TEMPERATURE && !IsOutdoors(room) &&
         room != "Garage" && room != "Attic" && room != "Basement";
}

uint32_t PlaceOnScale(double number) {
  const double tenths =
      std::clamp(number, NumberAtPlace(0), NumberAtPlace(kPlacesOnScale - 1)) * 10;
  const ScalePart& part = *(std::ranges::upper_bound(kScale, tenths, {}, &ScalePart::from) - 1);
  return part.first_place + static_cast<uint32_t>(std::lround((tenths - part.from) / part.step));
}

double NumberAtPlace(uint32_t place) {
  const ScalePart& part =
      *(std::ranges::upper_bound(kScale, place, {}, &ScalePart::first_place) - 1);
  return (part.from + part.step * static_cast<int>(place - part.first_place)) / 10.0;
}

}  // namespace hearth
