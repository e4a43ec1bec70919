// All that the checks know about one home.
#pragma once

#include <memory>
#include <vector>

#include "alerting/watch/habits.h"
#include "alerting/watch/sensor_history.h"
#include "alerting/watch/sightings.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {

// A life event that takes the resident from home. Times that are unset are infinitely far ahead.
struct Absence {
  bool in_hospital;
  absl::Time start;
  absl::Time end;
  absl::Time expected_return;
  absl::Time recorded;
};

struct HomeState {
  explicit HomeState(const History& history) : HomeState(history, HabitDays(history)) {}

  // The one that began last, of those in force at `now`. Null if there is none.
  const Absence* AbsenceAt(absl::Time now) const;
  // Whether the last movement was at an outside door, and not that of a carer leaving.
  bool MayBeOut() const;
  // Since when the resident has been in view or monitored, and expected at home.
  absl::Time ExpectedSince(absl::Time now) const;

  std::shared_ptr<const Home> home;
  LocalClock clock;
  Habits habits;
  Sightings seen;
  // In the order of Sightings::sensors, less any that were added after the watch was made.
  std::vector<SensorHabits> sensor_habits;
  std::vector<Absence> absences;
  absl::Time monitored_since = absl::InfinitePast();

 private:
  HomeState(const History& history, const HabitDays& days);
};

}  // namespace hearth::alerting
