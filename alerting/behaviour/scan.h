// The one detector: every signal, in every span of hours, over every window of days.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "alerting/behaviour/change.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Days are indices into History::days.
struct Shift {
  Change change;
  double strength = 0;  // As a multiple of the threshold.
  int baseline_end = 0;
  int first = 0;  // Of the days that stand out, which run to the newest.
};

// A shift this strong raises nothing alone. A map may bear it out, or it may explain others.
inline constexpr double kStrengthOfHint = 0.55;

// The strongest shift of each signal, way and pace, down to hints. `threshold_scale` is above 1 for
// a resident set to low sensitivity.
std::vector<Shift> ScanForShifts(const History& history, double threshold_scale,
                                 const std::set<std::string>& detectors_off);

}  // namespace hearth::alerting
