// Whether a sensor that has stopped firing is at fault, or its room is just not used.
#pragma once

#include "home/interpreter/home_state.h"

namespace hearth {

struct Disuse {
  // The time in which it could have fired and did not. An outage, a trip or days in bed add
  // nothing, and neither does the time for which a door stood open.
  absl::Duration length;
  // From this length on, the sensor is too likely to be at fault for its room to count as seen.
  absl::Duration suspect_from = absl::InfiniteDuration();
  // From this length on, it is worth sending someone to look.
  absl::Duration dead_from = absl::InfiniteDuration();

  bool IsSuspect() const { return length > suspect_from; }
  bool IsDead() const { return length > dead_from; }
};

Disuse DisuseOf(const HomeState& home, const SensorState& sensor);

// Whether it has been heard since it last fired, and lately.
bool IsOnline(const HomeState& home, const SensorState& sensor);

// Whether a busier sensor of its room fell silent with it, and so speaks for both.
bool HasSpokesman(const HomeState& home, const SensorState& sensor);

}  // namespace hearth
