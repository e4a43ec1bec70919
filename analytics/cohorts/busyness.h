// Busyness and time between events in the seven times of day (Fiorini et al., section 4.1).
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace hearth::analytics {

inline constexpr int kTimesOfDay = 7;
// The index of 23:00-05:59.
inline constexpr int kNight = 0;

// Time of day `t` runs from hour `kTimeOfDayBounds[t]` of its date until `kTimeOfDayBounds[t + 1]`.
// The night starts at 23:00 on the day before, which is hour -1.
inline constexpr std::array<int, kTimesOfDay + 1> kTimeOfDayBounds = {-1, 6,  10, 12,
                                                                      14, 17, 20, 23};

inline constexpr std::array<const char*, kTimesOfDay> kTimeOfDayNames = {
    "night",     "early morning", "late morning", "early afternoon",
    "afternoon", "evening",       "late evening"};

constexpr int HoursIn(int time_of_day) {
  return kTimeOfDayBounds[time_of_day + 1] - kTimeOfDayBounds[time_of_day];
}

// The time between events (equation 1), in seconds. `seconds` are the sorted times, from any
// origin, of one room's events within `time_of_day`.
//
// Under three events the equation's sum is empty, and 0 would make the quietest room look the most
// hurried. The result is then the mean length of the gaps into which the events cut the period,
// which is longer than anything that the equation can give.
constexpr double TimeBetweenEvents(std::span<const double> seconds, int time_of_day) {
  const size_t m = seconds.size();
  if (m < 3) return HoursIn(time_of_day) * 3600.0 / static_cast<double>(m + 1);
  // The sum telescopes.
  return ((seconds[m - 1] - seconds[1]) + (seconds[m - 2] - seconds[0])) /
         (2.0 * static_cast<double>(m));
}

}  // namespace hearth::analytics
