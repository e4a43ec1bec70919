// Cohorts with names that describe behaviour. A name follows from where the centroid lies, and from
// no earlier fit, so it stays for as long as the cohort stays what it is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analytics/cohorts/cohort_fit.h"
#include "analytics/cohorts/features.h"

namespace hearth::alerting {

// A resident counts as clearly in a cohort from this margin on: the next centroid is a quarter as
// far again.
inline constexpr double kClearMargin = 0.2;

// Everything is ordered from the least busy cohort to the busiest.
struct NamedCohorts {
  analytics::CohortFit fit;
  std::vector<std::string> names;
  // Each cohort's mean of each standardised feature.
  analytics::Matrix scores;
};

// `features` has the columns of `scope`. See analytics::FitCohorts.
std::optional<NamedCohorts> FitNamedCohorts(const analytics::ModelScope& scope,
                                            const analytics::Matrix& features, int k = 0);

}  // namespace hearth::alerting
