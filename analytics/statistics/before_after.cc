#include "analytics/statistics/before_after.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace hearth::analytics {
namespace {

// A short run's estimate is noisy, and near 1 it would leave no days at all.
constexpr double kMostAutocorrelation = 0.7;

struct DailyRun {
  double size;
  double mean;
  double squares = 0;  // Of deviations from the mean.
  double lagged_products = 0;

  explicit DailyRun(std::span<const double> values)
      : size(static_cast<double>(values.size())),
        mean(std::reduce(values.begin(), values.end()) / size) {
    for (size_t i = 0; i < values.size(); ++i) {
      squares += (values[i] - mean) * (values[i] - mean);
      if (i > 0) lagged_products += (values[i] - mean) * (values[i - 1] - mean);
    }
  }
};

}  // namespace

BeforeAfter CompareRuns(std::span<const double> before, std::span<const double> after) {
  const DailyRun a(before);
  const DailyRun b(after);
  const double difference = b.mean - a.mean;
  const double squares = a.squares + b.squares;
  if (squares == 0) return {a.mean, b.mean, difference, difference, 0};

  // The sample autocorrelation is low by about (1 + 4 rho) / n (Marriott and Pope, 1954).
  const double days = a.size + b.size;
  const double sample = (a.lagged_products + b.lagged_products) / squares;
  const double rho = std::clamp(sample + (1 + 4 * sample) / (days / 2), 0.0, kMostAutocorrelation);
  double variance = 0;
  double welch_terms = 0;
  for (const DailyRun& run : {a, b}) {
    const double effective = std::max(2.0, run.size * (1 - rho) / (1 + rho));
    const double of_mean = run.squares / run.size / (effective - 1);
    variance += of_mean;
    welch_terms += of_mean * of_mean / (effective - 1);
  }
  const boost::math::students_t distribution(variance * variance / welch_terms);
  const double margin = boost::math::quantile(distribution, 0.975) * std::sqrt(variance);
  const double small_sample = 1 - 3 / (4 * days - 9);
  return {a.mean, b.mean, difference - margin, difference + margin,
          small_sample * difference / std::sqrt(squares / (days - 2))};
}

}  // namespace hearth::analytics
