#include "clients/simulator/habits.h"

#include <algorithm>
#include <array>

#include "clients/simulator/carers.h"
#include "clients/simulator/dice.h"

namespace hearth::clients {
namespace {

constexpr double At(int hour, int minute) { return hour * 60 + minute; }

constexpr std::array<Habits, 3> kResidentTypes = {{
    {.type = "active",
     .rising = At(6, 45),
     .lunch = At(12, 30),
     .dinner = At(18, 0),
     .bedtime = At(22, 10),
     .night_bathroom_visits = 0.6,
     .night_wandering = 0.01,
     .walk = 0.8,
     .nap = 0.05,
     .vigour = 1.35},
    {.type = "sedentary",
     .rising = At(8, 10),
     .lunch = At(12, 45),
     .dinner = At(17, 40),
     .bedtime = At(21, 40),
     .night_bathroom_visits = 1.3,
     .night_wandering = 0.02,
     .walk = 0.15,
     .nap = 0.7,
     .vigour = 0.7},
    {.type = "restless",
     .rising = At(7, 50),
     .lunch = At(13, 10),
     .dinner = At(19, 0),
     .bedtime = At(23, 30),
     .night_bathroom_visits = 2.5,
     .night_wandering = 0.6,
     .walk = 0.45,
     .nap = 0.3,
     .vigour = 1.0},
}};

Habits UsualHabits(const SimulatedResident& resident) {
  Dice dice{resident.seed, static_cast<uint64_t>(resident.number)};
  Habits habits = kResidentTypes[(resident.number - 1) % kResidentTypes.size()];
  for (double* time : {&habits.rising, &habits.lunch, &habits.dinner, &habits.bedtime}) {
    *time += dice.Around(0, 15);
  }
  habits.night_bathroom_visits *= dice.Around(1, 0.1);
  habits.vigour *= dice.Around(1, 0.06);
  habits.shopping_day = dice.Below(6);
  habits.club_day = (habits.shopping_day + 1 + dice.Below(2)) % 6;
  habits.cleaning_day = (habits.shopping_day + 3 + dice.Below(3)) % 6;
  habits.visitor_day = habits.club_day == 5 ? 6 : 5 + dice.Below(2);
  return habits;
}

}  // namespace

Habits HabitsOn(const SimulatedResident& resident, absl::CivilDay day) {
  Habits habits = UsualHabits(resident);
  if (!resident.written) return habits;
  if (IsLeftToCarers(resident, kFrontDoor)) habits.walk = habits.keeps_appointments = 0;
  const auto days_in = day - absl::ToCivilDay(resident.written->start, resident.zone);
  if (days_in < 0 || day >= absl::ToCivilDay(resident.written->end, resident.zone)) return habits;

  switch (resident.written->change) {
    case Change::kNightBathroom:
      habits.night_bathroom_visits += 3;
      break;
    case Change::kMissedEveningMeal:
      habits.has_dinner = 0.1;
      break;
    case Change::kSnacks:
      habits.cooks = false;
      break;
    case Change::kSlowDecline: {
      const double left = 1 - 0.5 * std::min(1.0, static_cast<double>(days_in) / 56);
      habits.vigour *= left;
      habits.walk *= left;
      break;
    }
    case Change::kLaterDay:
      for (double* time : {&habits.rising, &habits.lunch, &habits.dinner, &habits.bedtime}) {
        *time += 150;
      }
      break;
    // Nobody is out when they collapse at home, take to their bed or set off on a trip.
    case Change::kStaysIn:
    case Change::kCollapse:
    case Change::kBedBound:
    case Change::kAway:
      habits.walk = habits.keeps_appointments = 0;
      break;
    case Change::kDeadSensor:
    case Change::kLowBattery:
    case Change::kHubOffline:
    case Change::kPendant:
    case Change::kSmoke:
    case Change::kColdHome:
    case Change::kCookerLeftOn:
    case Change::kPatchyCalls:
    case Change::kShortCalls:
    case Change::kCallsStop:
      break;
  }
  return habits;
}

}  // namespace hearth::clients
