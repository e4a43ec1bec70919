// The times that an event may have, and the sensors that a home may. The server refuses others, and
// file readers say so before anything is stored.
#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace hearth {

// 1990. Anything earlier comes from a clock that was never set.
inline constexpr int64_t kEarliestMillis = 631'152'000'000;
// Hubs' clocks drift, but an event from further ahead would hide a silence.
inline constexpr absl::Duration kMostAhead = absl::Minutes(10);

inline constexpr int kMostEventsInBatch = 50'000;

inline constexpr int kMostSensors = 1000;
// A device's token adds sensors only up to here. The rest are kept for staff to add, so a hub that
// makes up names cannot shut a real sensor out for good.
inline constexpr int kMostSensorsFromDevice = 500;

}  // namespace hearth
