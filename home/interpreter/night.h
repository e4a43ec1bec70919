#pragma once

namespace hearth {

// The night on the home's clock, as in the second paper. It belongs to the date on which it ends.
inline constexpr int kNightStartHour = 23;
inline constexpr int kNightEndHour = 6;
inline constexpr int kHoursInNight = 24 - kNightStartHour + kNightEndHour;

}  // namespace hearth
