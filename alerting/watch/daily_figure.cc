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
// Of eight weeks, leaves out the two most extreme days, which may have been real emergencies.
constexpr double kRareQuantile = 0.96;

}  // namespace

DailyFigure::DailyFigure(absl::CivilDay first, std::vector<float> hours)
    : first_(first), hours_(std::move(hours)) {
  std::vector<float> sorted = hours_;
  std::erase_if(sorted, [](float value) { return std::isnan(value); });
  days_ = static_cast<int>(sorted.size());
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  const auto quantile = [&](double share) { return sorted[std::lround(share * (days_ - 1))]; };
  usual_low_ = quantile(0.1);
  usual_ = quantile(0.5);
  usual_high_ = quantile(0.9);
  rare_ = quantile(kRareQuantile);
}

bool DailyFigure::IsLearned() const { return days_ >= kDaysToLearnALimit; }

double DailyFigure::Limit(const LimitRule& rule) const {
  const double learned = std::clamp(rule.factor * rare_ + rule.margin, rule.least, rule.most);
  // The first days can show that a limit is too tight, but not yet that it is too loose.
  return IsLearned() ? learned : std::max(learned, rule.cautious);
}

void DailyFigure::Describe(v1::Evidence& evidence) const {
  evidence.set_usual(usual_);
  evidence.set_usual_low(usual_low_);
  evidence.set_usual_high(usual_high_);
  evidence.set_provisional(days_ < kProvisionalDays);
  for (int day = 0; day < std::ssize(hours_); ++day) {
    if (std::isnan(hours_[day])) continue;
    v1::DayValue& value = *evidence.add_days();
    value.set_date(FormatDate(first_ + day));
    value.set_value(hours_[day]);
  }
  if (days_ == 0) return;
  evidence.set_baseline_start_date(evidence.days(0).date());
  evidence.set_baseline_end_date(evidence.days(days_ - 1).date());
}

}  // namespace hearth::alerting
