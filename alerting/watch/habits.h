// What the checks learn from a resident's history.
#pragma once

#include <span>
#include <vector>

#include "alerting/history/history.h"
#include "alerting/history/whole_home.h"
#include "alerting/watch/daily_figure.h"
#include "alerting/watch/silence_clock.h"

namespace hearth::alerting {

// Eight weeks hold enough silences for each time of day, and still follow the seasons.
inline constexpr int kHabitDays = 56;

// The newest days of a history, each with its view of the whole home.
struct HabitDays {
  explicit HabitDays(const History& history);

  int size() const { return static_cast<int>(days.size()); }
  absl::CivilDay first() const { return days.empty() ? absl::CivilDay() : days.front().date; }
  // Zero for each observed day and NaN for the others, to be made into a DailyFigure.
  std::vector<float> Blank() const;

  std::span<const Day> days;
  std::vector<HomeView> views;
  std::vector<bool> observed;
};

struct Habits {
  int observed_days = 0;
  // Slots of a day with movement outside the bedroom.
  double up_slots_per_day = 0;
  SilenceClock silence_clock;
  // The longest of each day. A silence is the night's if it holds any of the night.
  DailyFigure day_silence;
  DailyFigure night_silence;
  DailyFigure day_bathroom_stay;
  DailyFigure night_bathroom_stay;
  // Waking hours at home without leaving the bedroom.
  DailyFigure bedroom_stay;
  // Night hours of a silence that began at an outside door.
  DailyFigure night_out;
  // On the clock: the first movement outside the bedroom from kEarliestRisingHour.
  DailyFigure rising;
};

Habits LearnHabits(const History& history, const HabitDays& days);

}  // namespace hearth::alerting
