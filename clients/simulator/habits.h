// How a simulated resident tends to live. Clock times are minutes after local midnight.
#pragma once

#include <string_view>

#include "absl/time/civil_time.h"
#include "clients/simulator/simulated_resident.h"

namespace hearth::clients {

struct Habits {
  // Residents of one type live alike, so that a fleet has cohorts to find.
  std::string_view type;
  double rising;
  double lunch;
  double dinner;
  double bedtime;
  double night_bathroom_visits;
  // Chances, per night or day.
  double night_wandering;
  double walk;
  double nap;
  // Scales how often they move and get up from the chair. 1 is middling.
  double vigour;

  // Days of the week, with Monday as 0.
  int shopping_day = 0;
  int club_day = 0;
  int cleaning_day = 0;
  int visitor_day = 0;

  // Chances that only a change moves.
  double keeps_appointments = 0.92;
  double has_dinner = 0.96;
  bool cooks = true;
};

// The habits on `day`, with the resident's change worked in if it has begun.
Habits HabitsOn(const SimulatedResident& resident, absl::CivilDay day);

}  // namespace hearth::clients
