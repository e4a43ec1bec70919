// What the checks learn from a resident's history.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "alerting/watch/daily_figure.h"
#include "alerting/watch/night_errand.h"
#include "alerting/watch/pause_model.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Eight weeks hold enough silences for each time of day, and still follow the seasons.
inline constexpr int kHabitDays = 56;

struct PauseHabits {
  PauseModel model;
  // The longest of each day. A pause is the night's if it holds any of the night.
  DailyFigure by_day;
  DailyFigure overnight;
};

struct Habits {
  const PauseHabits& Of(Proof proof) const { return proof == Proof::kWalk ? walks : movements; }
  absl::Duration Limit(Proof proof, const Pause& pause, double clock,
                       v1::Sensitivity sensitivity) const {
    return Of(proof).model.Limit(pause, clock, sensitivity);
  }
  // GCC 12 crashes on counting these fields itself.
  static auto Fields(auto& self) {
    auto& [movements, walks, sees_walks, nights, about, rising_hour, rising, longest_on] = self;
    return std::tie(movements, walks, sees_walks, nights, about, rising_hour, rising, longest_on);
  }

  PauseHabits movements;
  PauseHabits walks;
  // False where the sensors miss the walks of whole days. There any movement must do as proof.
  bool sees_walks;
  NightHabits nights;
  // The slots in which there has been movement now and then, as there has in those on either side.
  SlotMask about;
  // When their night is over, on the clock.
  double rising_hour;
  DailyFigure rising;  // On the clock.
  // By sensor: the longest time from an activation to its end. Empty if it reports no ends.
  std::vector<DailyFigure> longest_on;
};

// From the newest kHabitDays of `days`. `general` is from GeneralModels.
Habits LearnHabits(const Home& home, std::span<const Day> days, std::span<const double> general);

}  // namespace hearth::alerting
