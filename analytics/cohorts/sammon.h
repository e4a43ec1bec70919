// Sammon's map, and the Simi measure on it (Fiorini et al., section 4.4).
#pragma once

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

struct SammonMap {
  // Two columns.
  Matrix places;
  // Sammon's error, among the points that were laid out together.
  double stress = 0;
  // The least and the greatest distance between two places.
  double closest = 0;
  double furthest = 0;

  // Equation 3: 0 for the closest two points (and for a point with itself), 1 for the furthest.
  double Simi(size_t a, size_t b) const;
};

// Starts from the first two coordinates, which should be principal components. The layout is
// quadratic, so a sample is laid out, and any other points are placed against it.
SammonMap Sammon(const Matrix& points);

}  // namespace hearth::analytics
