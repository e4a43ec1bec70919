// How sedentary or active each resident is (Fiorini et al., section 4.2). The paper's 50 and 400
// events an hour depend on the make of sensor, so the level is relative to the fleet.
#pragma once

#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Half as much again as the median, either way, is more than two like sensors differ by.
inline constexpr double kActiveRatio = 1.5;

struct ActivityLevel {
  double per_hour = 0;
  // Over the fleet's median for the rooms that this home has.
  double relative = 1;

  bool IsSedentary() const { return relative < 1 / kActiveRatio; }
  bool IsActive() const { return relative > kActiveRatio; }
};

// `features` has a row of all 84 for each resident.
std::vector<ActivityLevel> ActivityLevels(const Matrix& features);

}  // namespace hearth::analytics
