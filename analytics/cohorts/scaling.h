// Standardises features so that no single home, and no missing room, decides the outcome.
#pragma once

#include <span>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Each vector has one value per feature. Features are never negative, and span orders of magnitude
// between one make of sensor and the next, so all of this is on log(1 + feature).
struct Scaling {
  // Values are clipped to this range, which leaves out the highest and the lowest home, or 1% of a
  // large fleet.
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> mean;
  // One over the standard deviation. 0 for a feature that is constant or that few homes have.
  std::vector<double> scale;

  static Scaling Fit(const Matrix& features);

  // A missing value becomes 0, the fleet's mean, and so speaks for no cohort.
  std::vector<double> Apply(std::span<const double> features) const;
  Matrix Apply(const Matrix& features) const;
};

}  // namespace hearth::analytics
