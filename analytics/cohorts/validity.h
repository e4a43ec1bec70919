// How compact and how separate clusters are.
#pragma once

#include <span>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Both indices are quadratic, so above this many points they are those of a sample.
inline constexpr size_t kValiditySample = 2000;

// Both are 0 unless two clusters have points.
struct Validity {
  // Rousseeuw's mean Silhouette. A point alone in its cluster scores 0.
  double silhouette = 0;
  // Dunn's index: the least distance between clusters over the greatest within one.
  double dunn = 0;
};

// `labels` are below `k`.
Validity ValidityOf(const Matrix& points, std::span<const int> labels, size_t k);

}  // namespace hearth::analytics
