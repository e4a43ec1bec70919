// The mean, standard deviation and quantiles of values that may be missing.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace hearth::analytics {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// Welford's method, which gives exactly 0 for a constant. NaN is skipped.
class Moments {
 public:
  void Add(double value) {
    if (std::isnan(value)) return;
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }

  int count() const { return count_; }
  double mean() const { return count_ > 0 ? mean_ : kMissing; }
  // Of a sample.
  double deviation() const { return count_ > 1 ? std::sqrt(squares_ / (count_ - 1)) : kMissing; }

 private:
  int count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

// Interpolates between neighbours. `values` hold no NaN.
inline double QuantileOf(std::vector<double> values, double share) {
  if (values.empty()) return kMissing;
  std::sort(values.begin(), values.end());
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(rank);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   rank - std::floor(rank));
}

}  // namespace hearth::analytics
