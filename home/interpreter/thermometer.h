// Since when a thermometer has read too cold or too hot for an older person.
#pragma once

#include <array>
#include <cstdint>

#include "absl/time/time.h"

namespace hearth {

struct TemperatureBound {
  float degrees;
  bool is_floor;  // Whether it is broken by reading less.

  bool IsBrokenBy(float reading) const { return is_floor ? reading < degrees : reading > degrees; }
};

// Health guidance asks for 18 to 26 °C, but ordinary bedrooms are often outside that. The outer
// two are where the risk rises steeply.
enum class Extreme : uint8_t { kVeryCold, kCold, kHot, kVeryHot };
inline constexpr std::array<TemperatureBound, 4> kTemperatureBounds = {
    {{12, true}, {16, true}, {28, false}, {32, false}}};

struct Thermometer {
  void Read(absl::Time time, float reading) {
    // Nothing is known of a long gap, though some report only a change.
    const bool has_lapsed = time - last > absl::Hours(24);
    for (size_t i = 0; i < since.size(); ++i) {
      if (!kTemperatureBounds[i].IsBrokenBy(reading)) {
        since[i] = absl::InfiniteFuture();
      } else if (has_lapsed || since[i] > time) {
        since[i] = time;
      }
    }
    last = time;
    degrees = reading;
  }

  absl::Time last = absl::InfinitePast();
  float degrees = 0;
  // By Extreme, the first of the latest readings that all broke its bound. Infinitely far ahead if
  // the last did not.
  std::array<absl::Time, kTemperatureBounds.size()> since;
};

}  // namespace hearth
