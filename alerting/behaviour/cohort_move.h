// A lasting move of a resident's nights from one of the fleet's cohorts to another.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "alerting/behaviour/scan.h"

namespace hearth::alerting {

// Where a resident's nights lay among the fleet's cohorts on one date.
struct CohortPlacement {
  absl::CivilDay date;
  std::string cohort;
  // How much nearer this cohort's centroid is than the next one's, from 0 (equal) to 1.
  double margin = 0;
};

struct CohortMove {
  Shift shift;  // Of activity at night.
  std::string sentence;
};

// After weeks in one cohort, the nights have lain clearly in another for four weeks, and the
// resident's own nights have changed. `placements` are oldest first.
std::optional<CohortMove> FindCohortMove(const History& history,
                                         std::span<const CohortPlacement> placements,
                                         double threshold_scale);

}  // namespace hearth::alerting
