#include "analytics/cohorts/scaling.h"

#include <algorithm>
#include <cmath>

#include "analytics/statistics/moments.h"

namespace hearth::analytics {
namespace {

// Clipping both ends of fewer values leaves at most one.
constexpr size_t kFewestValues = 4;
// On a log scale this is a spread of 5%, or of a twentieth of an activation. Standardising less
// would let a room that nobody enters at night split the fleet.
constexpr double kLeastDeviation = 0.05;

}  // namespace

Scaling Scaling::Fit(const Matrix& features) {
  const std::vector<double> zeros(features.columns());
  Scaling scaling{zeros, zeros, zeros, zeros};
  for (size_t column = 0; column < features.columns(); ++column) {
    std::vector<double> values = features.Present(column);
    if (values.size() < kFewestValues) continue;
    std::sort(values.begin(), values.end());
    const size_t clipped = std::max<size_t>(1, values.size() / 100);
    const double low = std::log1p(values[clipped]);
    const double high = std::log1p(values[values.size() - 1 - clipped]);
    Moments moments;
    // Counts repeat, and the logarithm is most of the work.
    double logarithm = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (i == 0 || values[i] != values[i - 1]) logarithm = std::log1p(values[i]);
      moments.Add(std::clamp(logarithm, low, high));
    }
    scaling.low[column] = low;
    scaling.high[column] = high;
    scaling.mean[column] = moments.mean();
    if (moments.deviation() > kLeastDeviation) scaling.scale[column] = 1 / moments.deviation();
  }
  return scaling;
}

std::vector<double> Scaling::Apply(std::span<const double> features) const {
  std::vector<double> scores(features.size());
  for (size_t i = 0; i < features.size(); ++i) {
    if (std::isnan(features[i])) continue;
    scores[i] = (std::clamp(std::log1p(features[i]), low[i], high[i]) - mean[i]) * scale[i];
  }
  return scores;
}

Matrix Scaling::Apply(const Matrix& features) const {
  Matrix scores(0, features.columns());
  for (size_t row = 0; row < features.rows(); ++row) scores.Append(Apply(features[row]));
  return scores;
}

}  // namespace hearth::analytics
