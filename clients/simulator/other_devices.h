// The devices that only some simulated homes have: alarms, a thermometer, and plugs with meters.
#pragma once

#include <vector>

#include "clients/simulator/simulated_events.h"

namespace hearth::clients {

// Adds their events for `span`, and perhaps a few outside it. The kettle's and the cooker's
// contacts among `events` become the watts of their plugs.
void AddOtherDevices(const SimulatedResident& resident, SimulatedSpan span,
                     std::vector<SimulatedEvent>& events);

}  // namespace hearth::clients
