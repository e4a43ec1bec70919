// Being out, or out of bed, in the night. These have plain limits and not the model's, which would
// take a risky habit for a safe one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "alerting/watch/daily_figure.h"
#include "home/interpreter/pause.h"

namespace hearth::alerting {

enum class NightErrand : uint8_t { kOutInEvening, kOutAtNight, kOutOfBed };

struct NightHabit {
  // Those on which the plain limit was passed, and how long each errand lasted.
  int nights = 0;
  DailyFigure longest;
  // How long they last at the most. Zero unless the nights are enough to be a habit.
  double usual_hours = 0;
};

// In the order of NightErrand.
using NightHabits = std::array<NightHabit, 3>;

struct NightWait {
  NightErrand errand;
  // Only the hours from the start of the night count.
  double hours_until_night;
  double hours;
};

// The plain limit, if the pause, which began at `clock`, is such an errand.
std::optional<NightWait> NightWaitOf(const Pause& pause, double clock, NightErrand errand);

// These stretch the plain limits to clear a habit.
std::optional<NightWait> WaitWhenOut(const Pause& pause, double clock, const NightHabits& habits);
double HoursOutOfBed(const NightHabits& habits);
double HoursAllowed(const NightHabit& habit, double plain_hours);

}  // namespace hearth::alerting
