// What the checks learn from a resident's history.
#pragma once

#include <span>
#include <vector>

#include "alerting/watch/daily_figure.h"
#include "alerting/watch/silence_clock.h"
#include "home/days/history.h"
#include "home/days/whole_home.h"

namespace hearth::alerting {

// Eight weeks hold enough silences for each time of day, and still follow the seasons.
inline constexpr int kHabitDays = 56;

// The slots of `date` in which a regular carer is taken to be the one at the door.
SlotMask SlotsWithCarer(const Home& home, absl::CivilDay date);

// The newest days of a history, each with its view of the whole home. Care calls count as observed:
// the checks see a carer's movement, so they must learn with it.
struct HabitDays {
  explicit HabitDays(const History& history);

  int size() const { return static_cast<int>(days.size()); }
  absl::CivilDay first() const { return days.empty() ? absl::CivilDay() : days.front().date; }
  // Zero for each observed day and NaN for the others, to be made into a DailyFigure.
  std::vector<float> Blank() const;

  std::span<const Day> days;
  std::vector<HomeView> views;
  std::vector<bool> observed;
  std::vector<SlotMask> with_carer;
};

struct Habits {
  int observed_days = 0;
  // Slots of a day with movement outside the bedroom.
  double up_slots_per_day = 0;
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
  // On the clock: the first movement outside the bedroom from kEarliestRisingHour.
  DailyFigure rising;
};

Habits LearnHabits(const History& history, const HabitDays& days);

}  // namespace hearth::alerting
