// What the checks learn from a resident's history.
#pragma once

#include <span>
#include <vector>

#include "alerting/watch/daily_figure.h"
#include "alerting/watch/silence_clock.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Eight weeks hold enough silences for each time of day, and still follow the seasons.
inline constexpr int kHabitDays = 56;

struct Habits {
  int observed_days = 0;
  SilenceClock silence_clock;
  // What silences at home reach again and again, on that clock and for a BusyFactor of 1.
  double recurring_day_silence = 0;
  double recurring_night_silence = 0;
  // The longest of each day. A silence is the night's if it holds any of the night.
  DailyFigure day_silence;
  DailyFigure night_silence;
  DailyFigure day_bathroom_stay;
  DailyFigure night_bathroom_stay;
  // Waking hours at home without leaving the bedroom.
  DailyFigure bedroom_stay;
  // In any room but those two.
  DailyFigure one_room_stay;
  // Night hours of a silence that began at an outside door, before the night and in it.
  DailyFigure evening_out;
  DailyFigure night_out;
  DailyFigure rising;  // On the clock.
  // By sensor: the longest time from an activation to its end. Empty if it reports no ends.
  std::vector<DailyFigure> longest_on;
};

Habits LearnHabits(const History& history);

}  // namespace hearth::alerting
