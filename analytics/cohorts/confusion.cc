#include "analytics/cohorts/confusion.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hearth::analytics {
namespace {

Matrix CountPairs(std::span<const int> rows, size_t row_count, std::span<const int> columns,
                  size_t column_count) {
  Matrix counts(row_count, column_count);
  for (size_t i = 0; i < rows.size(); ++i) ++counts[rows[i]][columns[i]];
  return counts;
}

double ShareOf(double part, double whole) { return whole > 0 ? part / whole : 0; }

double PairsWithin(std::span<const double> sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * (size - 1) / 2;
  return pairs;
}

// Counts up in base `base`, and returns false on wrapping round.
bool NextDigits(std::vector<int>& digits, int base) {
  for (int& digit : digits) {
    if (++digit < base) return true;
    digit = 0;
  }
  return false;
}

}  // namespace

Confusion::Confusion(std::span<const int> rows, size_t row_count, std::span<const int> columns,
                     size_t column_count)
    : Confusion(CountPairs(rows, row_count, columns, column_count)) {}

Confusion::Confusion(Matrix counts)
    : counts_(std::move(counts)), row_sums_(counts_.rows()), column_sums_(counts_.columns()) {
  for (size_t row = 0; row < counts_.rows(); ++row) {
    for (size_t column = 0; column < counts_.columns(); ++column) {
      row_sums_[row] += counts_[row][column];
      column_sums_[column] += counts_[row][column];
    }
    total_ += row_sums_[row];
  }
}

std::vector<int> Confusion::BestMatch() const {
  std::vector<int> match(counts_.columns());
  std::vector<int> best = match;
  std::pair<int, double> best_score;
  do {
    unsigned rows_used = 0;
    double agreeing = 0;
    for (size_t column = 0; column < match.size(); ++column) {
      rows_used |= 1U << match[column];
      agreeing += counts_[match[column]][column];
    }
    if (const std::pair score(std::popcount(rows_used), agreeing); score > best_score) {
      best_score = score;
      best = match;
    }
  } while (NextDigits(match, static_cast<int>(counts_.rows())));
  return best;
}

Confusion Confusion::Merged(std::span<const int> match) const {
  Matrix merged(counts_.rows(), counts_.rows());
  for (size_t row = 0; row < counts_.rows(); ++row) {
    for (size_t column = 0; column < match.size(); ++column) {
      merged[row][match[column]] += counts_[row][column];
    }
  }
  return Confusion(std::move(merged));
}

double Confusion::AdjustedRand() const {
  const double rows = PairsWithin(row_sums_);
  const double columns = PairsWithin(column_sums_);
  const double expected = ShareOf(rows * columns, total_ * (total_ - 1) / 2);
  return ShareOf(PairsWithin(counts_.values()) - expected, (rows + columns) / 2 - expected);
}

double Confusion::ChanceAccuracy() const { return ShareOf(std::ranges::max(row_sums_), total_); }

double Confusion::Accuracy() const {
  double agreeing = 0;
  for (size_t row = 0; row < counts_.rows(); ++row) agreeing += counts_[row][row];
  return ShareOf(agreeing, total_);
}

double Confusion::Sensitivity(size_t row) const {
  return ShareOf(counts_[row][row], row_sums_[row]);
}

double Confusion::Specificity(size_t row) const {
  const double negatives = total_ - row_sums_[row];
  return ShareOf(negatives - (column_sums_[row] - counts_[row][row]), negatives);
}

double Confusion::FMeasure(size_t row) const {
  return ShareOf(2 * counts_[row][row], row_sums_[row] + column_sums_[row]);
}

}  // namespace hearth::analytics
