// A home's wall clock, read without a zone lookup.
#pragma once

#include <algorithm>
#include <cmath>

#include "absl/time/time.h"
#include "home/interpreter/night.h"
#include "home/interpreter/slots.h"

namespace hearth {

// Knows the one change of the clocks that follows `from`, which is all that a watch lives to see.
class LocalClock {
 public:
  LocalClock(absl::TimeZone zone, absl::Time from) : offset_before_(zone.At(from).offset) {
    absl::TimeZone::CivilTransition transition;
    if (!zone.NextTransition(from, &transition)) return;
    change_ = zone.At(transition.to).trans;
    offset_after_ = zone.At(change_).offset;
  }

  // Hours on the wall clock since midnight of 1 January 1970.
  double Hours(absl::Time time) const {
    const int offset = time < change_ ? offset_before_ : offset_after_;
    return (static_cast<double>(absl::ToUnixSeconds(time)) + offset) / 3600;
  }

 private:
  absl::Time change_ = absl::InfiniteFuture();
  int offset_before_;
  int offset_after_ = 0;
};

inline double HourOfDay(double hours) { return hours - 24 * std::floor(hours / 24); }

inline int SlotOfHours(double hours) {
  return std::min(static_cast<int>(HourOfDay(hours) * kSlotsPerHour), kSlotsPerDay - 1);
}

// The same hours of every day. They may run over midnight.
struct DailyHours {
  double start;
  double length;

  bool Hold(double hours) const { return HourOfDay(hours - start) < length; }
  // How many of them lie between two readings of the clock.
  double Between(double from, double to) const { return Before(to) - Before(from); }
  double Before(double hours) const {
    return std::floor((hours - start) / 24) * length + std::min(HourOfDay(hours - start), length);
  }
};

inline constexpr DailyHours kHoursOfNight{.start = kNightStartHour, .length = kHoursInNight};
// When anyone who is able to would be expected to leave the bedroom now and then.
inline constexpr DailyHours kWakingHours{.start = 8, .length = 14};

}  // namespace hearth
