// What a simulated home's hub sends.
#pragma once

#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "clients/simulator/simulated_resident.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {

struct SimulatedEvent {
  absl::Time time;
  SimulatedSensor sensor;
  v1::EventValue value;
  std::optional<int> battery_percent;
  double number = 0;  // Of a reading.

  bool operator==(const SimulatedEvent&) const = default;
};

// From `from` up to but not including `to`.
struct SimulatedSpan {
  absl::Time from;
  absl::Time to;
  bool heartbeats = true;
};

// Oldest first. However time is cut into spans, the events are the same.
std::vector<SimulatedEvent> SimulateEvents(const SimulatedResident& resident, SimulatedSpan span);

}  // namespace hearth::clients
