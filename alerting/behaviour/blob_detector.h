// Finds changes in the form of a routine: when a room is used, for how long, and with which
// sensors.
#pragma once

#include <vector>

#include "alerting/behaviour/detector.h"

namespace hearth::alerting {

inline constexpr char kBlobDetector[] = "blobs";

// At most one finding per room, the strongest first. Each room's newest days are screened against
// the 12 weeks before them, for all days and for each weekday. Only when the screen sees a change
// is a routine map fitted, and its blobs must then show that change too.
std::vector<Finding> DetectBlobChanges(const DetectorInput& input);

}  // namespace hearth::alerting
