// What a daily measure counts, where, and at which hours.
#pragma once

#include <optional>
#include <string>

#include "absl/time/civil_time.h"
#include "hearth/v1/evidence.pb.h"
#include "home/interpreter/night.h"

namespace hearth {

// Local hours from `first` up to `end`. They wrap at midnight, so the night is {23, 6}, and then
// belong to the date on which they end.
struct Hours {
  int first = 0;
  int end = 24;

  constexpr bool Wraps() const { return first >= end; }
  constexpr int Length() const { return end - first + (Wraps() ? 24 : 0); }
  constexpr bool Holds(int hour) const { return (hour - first + 24) % 24 < Length(); }
  constexpr int SharedWith(Hours other) const {
    int shared = 0;
    for (int hour = 0; hour < 24; ++hour) shared += Holds(hour) && other.Holds(hour) ? 1 : 0;
    return shared;
  }
  constexpr bool IsWithin(Hours other) const { return SharedWith(other) == Length(); }
  bool operator==(const Hours&) const = default;
};

inline constexpr Hours kNightHours = {kNightStartHour, kNightEndHour};
inline constexpr Hours kDayHours = {kNightEndHour, kNightStartHour};

// See v1::MeasureScope.
struct Scope {
  v1::Quantity quantity = v1::QUANTITY_MINUTES;
  std::string room = {};
  Hours hours = {};
  std::string sensor = {};
  std::optional<absl::Weekday> weekday = {};

  bool operator==(const Scope&) const = default;
};

inline bool IsClockTime(v1::Quantity quantity) {
  return quantity == v1::QUANTITY_RISING_TIME || quantity == v1::QUANTITY_BED_TIME;
}

inline bool IsPassedThrough(const std::string& room) {
  return room == "Hallway" || room == "Entrance";
}

v1::MeasureScope ToProto(const Scope& scope);
Scope FromProto(const v1::MeasureScope& scope);

}  // namespace hearth
