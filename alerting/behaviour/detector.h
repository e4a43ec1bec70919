// A behaviour detector is a stateless function: a history in, findings out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "alerting/behaviour/series.h"
#include "alerting/episodes/finding.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Where a resident's nights lay among the fleet's cohorts on one date.
struct CohortPlacement {
  absl::CivilDay date;
  std::string cohort;
  // How much nearer this cohort's centroid is than the next one's, from 0 (equal) to 1.
  double margin = 0;
};

struct DetectorInput {
  const History& history;
  // Multiplies every threshold: above 1 for a resident set to low sensitivity.
  double threshold_scale = 1;
  // Oldest first. Empty when the fleet is too small for cohorts.
  std::span<const CohortPlacement> cohorts;
  // The history's daily series, less the days that ended episodes have set aside.
  std::span<const Series> series;
};

using Detector = std::vector<Finding> (*)(const DetectorInput&);

}  // namespace hearth::alerting
