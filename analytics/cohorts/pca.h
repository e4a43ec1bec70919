// Correlation pruning and principal components (Fiorini et al., section 4.3).
#pragma once

#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// The paper's limit on Pearson's coefficient.
inline constexpr double kMostCorrelation = 0.85;

struct Components {
  // The columns that vary, and are not too correlated with an earlier one that is kept.
  std::vector<size_t> kept;
  // Of the kept columns' covariance, the largest first.
  std::vector<double> eigenvalues;
  // A unit vector per component with an eigenvalue over 1 (Kaiser's rule), and at least one if any
  // column is kept. It has a weight for every column, which is 0 for those that were dropped.
  Matrix axes;

  double ExplainedVariance() const;
};

// The columns of `scores` have a mean of 0.
Components PrincipalComponents(const Matrix& scores);

}  // namespace hearth::analytics
