// One number a day, such as the longest bathroom stay, and the limit that is learned from it.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/time/civil_time.h"
#include "alerting/episodes/evidence.h"

namespace hearth::alerting {

// How a limit follows from a figure, in hours.
struct LimitRule {
  // Before there are enough days to learn from.
  double cautious;
  // The learned limit is `factor` times this quantile of the figure, plus `margin`. In eight weeks
  // the default leaves out the most extreme day, which may have been a real emergency.
  double quantile = 0.98;
  double factor = 1;
  double margin = 0;
  double least = 0;
  double most = 24;
};

class DailyFigure {
 public:
  DailyFigure() = default;
  // `hours` are of consecutive dates from `first`, and NaN for a day that was not observed.
  DailyFigure(absl::CivilDay first, std::span<const float> hours);

  double Limit(const LimitRule& rule) const;
  // The observed ones.
  std::vector<DatedValue> Days() const;
  bool IsLearned() const;
  double usual() const { return Quantile(0.5); }

  static auto Fields(auto& self) {
    return std::tie(self.first_, self.observed_days_, self.minutes_);
  }

 private:
  double Quantile(double share) const;

  absl::CivilDay first_;
  int observed_days_ = 0;
  // By date. Small, since every home holds a dozen figures in memory.
  std::vector<uint16_t> minutes_;
};

}  // namespace hearth::alerting
