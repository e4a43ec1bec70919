#include "alerting/watch/daily_figure.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "alerting/history/history.h"
#include "proto/times.h"

namespace hearth::alerting {
namespace {

// One of each weekday.
constexpr int kDaysToLearnALimit = 7;

}  // namespace

DailyFigure::DailyFigure(absl::CivilDay first, std::vector<float> hours)
    : first_(first), hours_(std::move(hours)), sorted_(hours_) {
  std::erase_if(sorted_, [](float value) { return std::isnan(value); });
  std::ranges::sort(sorted_);
}

double DailyFigure::Quantile(double share) const {
  return sorted_.empty() ? 0
                         : sorted_[std::lround(share * static_cast<double>(sorted_.size() - 1))];
}

bool DailyFigure::IsLearned() const { return std::ssize(sorted_) >= kDaysToLearnALimit; }

double DailyFigure::Limit(const LimitRule& rule) const {
  const double learned =
      std::clamp(rule.factor * Quantile(rule.quantile) + rule.margin, rule.least, rule.most);
  // The first days can show that a limit is too tight, but not yet that it is too loose.
  return IsLearned() ? learned : std::max(learned, rule.cautious);
}

void DailyFigure::Describe(v1::Evidence& evidence) const {
  evidence.set_usual(usual());
  evidence.set_usual_low(Quantile(0.1));
  evidence.set_usual_high(Quantile(0.9));
  evidence.set_provisional(std::ssize(sorted_) < kProvisionalDays);
  for (int day = 0; day < std::ssize(hours_); ++day) {
    if (std::isnan(hours_[day])) continue;
    v1::DayValue& value = *evidence.add_days();
    value.set_date(FormatDate(first_ + day));
    value.set_value(hours_[day]);
  }
  if (sorted_.empty()) return;
  evidence.set_baseline_start_date(evidence.days(0).date());
  evidence.set_baseline_end_date(evidence.days(evidence.days_size() - 1).date());
}

}  // namespace hearth::alerting
