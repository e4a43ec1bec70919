// Compares two labellings of the same items: true groups in rows, and clusters or predictions in
// columns.
#pragma once

#include <span>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// A score with nothing to measure is 0.
class Confusion {
 public:
  Confusion(std::span<const int> rows, size_t row_count, std::span<const int> columns,
            size_t column_count);

  const Matrix& counts() const { return counts_; }

  // Clusters have no meaning of their own. This gives each column the row that it stands for, so
  // that most items agree, and as many different rows are used as can be. The search is exhaustive:
  // keep to about 8 rows and 6 columns.
  std::vector<int> BestMatch() const;
  // The square matrix in which each column has become the row that `match` gives it.
  Confusion Merged(std::span<const int> match) const;

  // Hubert and Arabie: 1 for the same partition under any names, and about 0 for chance.
  double AdjustedRand() const;
  // The share of the largest row.
  double ChanceAccuracy() const;

  // These are for a square matrix.
  double Accuracy() const;
  double Sensitivity(size_t row) const;
  double Specificity(size_t row) const;
  double FMeasure(size_t row) const;

 private:
  explicit Confusion(Matrix counts);

  Matrix counts_;
  std::vector<double> row_sums_;
  std::vector<double> column_sums_;
  double total_ = 0;
};

}  // namespace hearth::analytics
