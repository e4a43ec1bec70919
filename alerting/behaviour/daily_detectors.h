// The detectors that scan the daily series, one for each pace of change.
#pragma once

#include <vector>

#include "alerting/behaviour/detector.h"

namespace hearth::alerting {

// The newest 2 to 28 days against the 12 weeks before them, in the series of one topic.
std::vector<Finding> DetectSuddenChange(const DetectorInput& input, Topic topic);

// The newest weeks against older baselines, which a slow change has not yet crept into.
std::vector<Finding> DetectSlowDecline(const DetectorInput& input);

// The newest few of one weekday against those before, while the other days go on as usual.
std::vector<Finding> DetectWeekdayChange(const DetectorInput& input);

}  // namespace hearth::alerting
