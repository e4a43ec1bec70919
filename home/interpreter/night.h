#pragma once

#include "absl/time/time.h"

namespace hearth {

// The night on the home's clock, as in the second paper. It belongs to the date on which it ends.
inline constexpr int kNightStartHour = 23;
inline constexpr int kNightEndHour = 6;
inline constexpr int kHoursInNight = 24 - kNightStartHour + kNightEndHour;
// No night is longer, even with an early bed and a late morning.
inline constexpr absl::Duration kLongestNight = absl::Hours(16);
// Leaving the bedroom before the first of these is a visit in the night, not getting up.
inline constexpr int kEarliestRisingHour = 4;
inline constexpr int kLatestRisingHour = 14;
// Someone who is up moves in this many slots of an hour. A trip to the bathroom takes one or two.
inline constexpr int kSlotsOfBeingUp = 3;

}  // namespace hearth
