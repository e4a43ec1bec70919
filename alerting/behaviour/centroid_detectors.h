// The two detectors that work by centroid distance. Each reports at most one finding.
#pragma once

#include <string_view>
#include <vector>

#include "alerting/behaviour/detector.h"

namespace hearth::alerting {

// As in Evidence.detector.
inline constexpr std::string_view kNightCentroidDetector = "night-centroid";
inline constexpr std::string_view kCohortMoveDetector = "cohort-move";

// NIGHT_PATTERN: the last 3 to 14 nights have left the resident's own baseline. Needs no fleet.
std::vector<Finding> DetectNightShift(const DetectorInput& input);

// COHORT_MOVE: after weeks in one cohort, the nights have lain clearly in another for four weeks,
// and the resident's own nights have changed.
std::vector<Finding> DetectCohortMove(const DetectorInput& input);

}  // namespace hearth::alerting
