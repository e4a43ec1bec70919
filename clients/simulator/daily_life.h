// One day of a simulated resident, from getting up to getting up the next morning.
#pragma once

#include <vector>

#include "absl/time/time.h"
#include "clients/simulator/simulated_resident.h"

namespace hearth::clients {

// A sensor firing or opening, and its end. One sensor's triggers never overlap.
struct Trigger {
  SimulatedSensor sensor;
  absl::Time start;
  absl::Time end;
};

absl::Time RisingTime(const SimulatedResident& resident, absl::CivilDay day);

// Everything lies between the rising times of `day` and of the next.
std::vector<Trigger> LiveDay(const SimulatedResident& resident, absl::CivilDay day);

}  // namespace hearth::clients
