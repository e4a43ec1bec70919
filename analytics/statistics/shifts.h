// Whether the newest days of a series have moved from the days before them. It tests many series at
// once, one in each lane, such as a room's visits in every span of hours.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace hearth::analytics {

// As many as the processor works on at once.
inline constexpr size_t kLanes = 4;
using Lanes = std::array<float, kLanes>;

// Each list has the oldest day first.
struct DailyLanes {
  std::span<const Lanes> seen;  // 1 or 0.
  std::span<const Lanes> amounts;
  // What the amounts rise and fall with for reasons of no interest, such as time at home.
  std::span<const Lanes> context;
};

// How amounts are made to scatter alike, whether they are large or small.
enum class Steadying { kSquareRoot, kLogarithm, kNone };

// Days are indices into DailyLanes. The baseline runs from the first day that a test may read.
struct Window {
  int baseline_end = 0;
  int first = 0;  // Of the recent days, which run to the newest.
  // 7 tests the newest day's weekday against its own past, less what the other days share.
  int step = 1;
};

struct LaneShifts {
  Lanes errors;  // In standard errors, and negative for a fall. Zero if too little was seen.
  Lanes usual;   // Mean amounts.
  Lanes recent;
};

// One for each window. The windows are in order of `baseline_end`.
std::vector<LaneShifts> MeasureShifts(const DailyLanes& series, Steadying steadying,
                                      int baseline_first, std::span<const Window> windows,
                                      int fewest_baseline_days);

}  // namespace hearth::analytics
