#include "alerting/watch/daily_figure.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace hearth::alerting {
namespace {

// One of each weekday.
constexpr int kDaysToLearnALimit = 7;
// Ranks after every observed day.
constexpr uint16_t kUnobservedDay = UINT16_MAX;

}  // namespace

DailyFigure::DailyFigure(absl::CivilDay first, std::span<const float> hours)
    : first_(first), minutes_(hours.size(), kUnobservedDay) {
  for (size_t day = 0; day < hours.size(); ++day) {
    if (std::isnan(hours[day])) continue;
    minutes_[day] = std::min<int64_t>(std::lround(60 * hours[day]), kUnobservedDay - 1);
    ++observed_days_;
  }
}

double DailyFigure::Quantile(double share) const {
  if (observed_days_ == 0) return 0;
  std::vector<uint16_t> ranked = minutes_;
  const auto quantile = ranked.begin() + std::lround(share * (observed_days_ - 1));
  std::ranges::nth_element(ranked, quantile);
  return *quantile / 60.0;
}

bool DailyFigure::IsLearned() const { return observed_days_ >= kDaysToLearnALimit; }

double DailyFigure::Limit(const LimitRule& rule) const {
  const double learned =
      std::clamp(rule.factor * Quantile(rule.quantile) + rule.margin, rule.least, rule.most);
  // The first days can show that a limit is too tight, but not yet that it is too loose.
  return IsLearned() ? learned : std::max(learned, rule.cautious);
}

std::vector<DatedValue> DailyFigure::Days() const {
  std::vector<DatedValue> days;
  for (int day = 0; day < std::ssize(minutes_); ++day) {
    if (minutes_[day] != kUnobservedDay) days.push_back({first_ + day, minutes_[day] / 60.0});
  }
  return days;
}

}  // namespace hearth::alerting
