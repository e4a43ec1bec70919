#include "analytics/cohorts/som.h"

#include <cmath>

#include "analytics/cohorts/kmeans.h"
#include "analytics/statistics/moments.h"

namespace hearth::analytics {

SomPlan PlanSom(const Matrix& points, int units) {
  // Kohonen's rule of thumb.
  constexpr size_t kVisitsPerUnit = 500;
  SomPlan plan{.units = Matrix(units, points.columns())};
  for (int unit = 0; unit < units; ++unit) {
    plan.units[unit][0] = QuantileOf(points.Present(0), (unit + 0.5) / units);
  }
  for (uint64_t pass = 1; plan.visits.size() < kVisitsPerUnit * units; ++pass) {
    const std::vector<size_t> order = Shuffled(points.rows(), pass);
    plan.visits.insert(plan.visits.end(), order.begin(), order.end());
  }
  return plan;
}

Matrix TrainSom(const Matrix& points, const SomPlan& plan) {
  Matrix units = plan.units;
  for (size_t step = 0; step < plan.visits.size(); ++step) {
    const std::span<const double> point = points[plan.visits[step]];
    const double progress = static_cast<double>(step) / static_cast<double>(plan.visits.size());
    const double rate = 0.5 * (1 - progress);
    const double width = 1 / (1 + 2 * progress);
    const int winner = NearestCentroid(units, point).cluster;
    for (size_t unit = 0; unit < units.rows(); ++unit) {
      const double apart = (static_cast<double>(unit) - winner) / width;
      const double pull = rate * std::exp(-apart * apart / 2);
      for (size_t d = 0; d < point.size(); ++d)
        units[unit][d] += pull * (point[d] - units[unit][d]);
    }
  }
  return units;
}

}  // namespace hearth::analytics
