// The three daily care calls of a simulated resident, and what really became of each.
#pragma once

#include <vector>

#include "clients/simulator/daily_life.h"

namespace hearth::clients {

struct SimulatedCall {
  absl::Time planned_start;
  bool came = false;
  absl::Time arrival;
  absl::Duration length;
};

// As life events that start at `from`. Empty unless the resident has carers, as is the next.
std::vector<v1::LifeEvent> PlannedCalls(const SimulatedResident& resident, absl::Time from);
std::vector<SimulatedCall> CallsOn(const SimulatedResident& resident, absl::CivilDay day);

// What the day's carers set off, besides what the resident does.
std::vector<Trigger> CarersTriggers(const SimulatedResident& resident, absl::CivilDay day);

// Whether the resident never sets it off. One who depends on carers neither cooks nor goes out.
bool IsLeftToCarers(const SimulatedResident& resident, SimulatedSensor sensor);

}  // namespace hearth::clients
