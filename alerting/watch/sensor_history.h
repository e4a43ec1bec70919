// What a history says about each sensor.
#pragma once

#include <vector>

#include "alerting/watch/habits.h"
#include "alerting/watch/sightings.h"

namespace hearth::alerting {

struct SensorHabits {
  // Observed days from its first activation to its last, and how many of those had one.
  int days = 0;
  int days_used = 0;
  int activations = 0;
  // The longest time from an activation to its end. Empty for a sensor that reports no ends.
  DailyFigure longest_on;
};

// Returns one per sensor, and brings `sightings` to where they stood at Sightings::events_from.
std::vector<SensorHabits> RecallSensors(const History& history, const HabitDays& days,
                                        Sightings& sightings);

}  // namespace hearth::alerting
