#include "analytics/cohorts/validity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analytics/cohorts/kmeans.h"

namespace hearth::analytics {

Validity ValidityOf(const Matrix& all_points, std::span<const int> all_labels, size_t k) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  const std::vector<size_t> sample = SampleOf(all_points.rows(), kValiditySample);
  const Matrix points = all_points.Rows(sample);
  const size_t count = sample.size();
  std::vector<int> labels(count);
  for (size_t i = 0; i < count; ++i) labels[i] = all_labels[sample[i]];

  Matrix sums(count, k);  // Of each point's distances to each cluster's points.
  double gap = kFar;
  double diameter = 0;
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const double distance = Distance(points[i], points[j]);
      sums[i][labels[j]] += distance;
      sums[j][labels[i]] += distance;
      const bool together = labels[i] == labels[j];
      diameter = std::max(diameter, together ? distance : 0);
      gap = std::min(gap, together ? kFar : distance);
    }
  }
  if (gap == kFar) return {};

  const std::vector<int> sizes = ClusterSizes(labels, k);
  double total = 0;
  for (size_t i = 0; i < count; ++i) {
    const size_t own = labels[i];
    if (sizes[own] == 1) continue;
    const double within = sums[i][own] / (sizes[own] - 1);
    double between = kFar;
    for (size_t c = 0; c < k; ++c) {
      if (c != own && sizes[c] > 0) between = std::min(between, sums[i][c] / sizes[c]);
    }
    if (between != within) total += (between - within) / std::max(between, within);
  }
  // Clusters of identical points have no diameter, and JSON has no infinity.
  constexpr double kLeastDiameter = 1e-6;
  return {total / static_cast<double>(count), gap / std::max(diameter, kLeastDiameter)};
}

}  // namespace hearth::analytics
