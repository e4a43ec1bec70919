// Whether the newest days of a series have moved from the days before them. It tests many series at
// once, one in each lane, such as a room's visits in every span of hours.
#pragma once

#include <vector>

namespace hearth::analytics {

inline constexpr int kMostLanes = 64;

// Each list holds the lanes of the oldest day, then of the next. What was not seen is zero in all.
struct DailyLanes {
  int lanes = 1;
  std::vector<float> seen;  // 1 or 0.
  std::vector<float> amounts;
  // What the amounts rise and fall with for reasons of no interest, such as time at home.
  std::vector<float> context;

  int days() const { return static_cast<int>(seen.size()) / lanes; }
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

struct LaneShift {
  float errors = 0;  // In standard errors, and negative for a fall. Zero if too little was seen.
  float usual = 0;   // Mean amounts.
  float recent = 0;
};

// For each window in turn, one shift for each lane. The windows are in order of `baseline_end`.
std::vector<LaneShift> MeasureShifts(const DailyLanes& series, Steadying steadying,
                                     int baseline_first, const std::vector<Window>& windows,
                                     int fewest_baseline_days);

}  // namespace hearth::analytics
