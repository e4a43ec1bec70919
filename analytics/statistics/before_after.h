// Compares two runs of daily values, allowing for days that resemble the day before.
#pragma once

#include <span>

namespace hearth::analytics {

struct BeforeAfter {
  double mean_before = 0;
  double mean_after = 0;
  // The 95% interval of mean_after - mean_before.
  double low = 0;
  double high = 0;
  // Hedges' g. Zero if neither run varies.
  double effect_size = 0;
};

// Welch's interval, with each run's size reduced for its lag-1 autocorrelation. Each run is in date
// order, and has at least three values.
BeforeAfter CompareRuns(std::span<const double> before, std::span<const double> after);

}  // namespace hearth::analytics
