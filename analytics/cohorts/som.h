// Kohonen's self-organising map, as a row of units that each become a cluster.
#pragma once

#include <span>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Where training starts, and the order in which it visits the points.
struct SomPlan {
  Matrix units;
  std::vector<size_t> visits;
};

// Spreads the units along the first coordinate, and shuffles the visits.
SomPlan PlanSom(const Matrix& points, int units);

// Returns the units' weights. The learning rate falls evenly from 0.5 to 0, while the Gaussian
// neighbourhood narrows from one unit to a third.
Matrix TrainSom(const Matrix& points, const SomPlan& plan);

}  // namespace hearth::analytics
