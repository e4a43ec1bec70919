#include "alerting/watch/daily_figure.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "alerting/history/history.h"
#include "proto/times.h"

namespace hearth::alerting {
namespace {

// One of each weekday.
constexpr int kDaysToLearnALimit = 7;

}  // namespace

DailyFigure::DailyFigure(absl::CivilDay first, std::span<const float> hours) : first_(first) {
  sorted_.reserve(hours.size());
  for (size_t day = 0; day < hours.size(); ++day) {
    if (std::isnan(hours[day])) continue;
    const auto minutes = std::min<int64_t>(std::lround(60 * hours[day]), UINT16_MAX);
    sorted_.push_back({static_cast<uint16_t>(minutes), static_cast<uint16_t>(day)});
  }
  std::ranges::sort(sorted_, {}, &Entry::minutes);
}

double DailyFigure::Quantile(double share) const {
  if (sorted_.empty()) return 0;
  return sorted_[std::lround(share * static_cast<double>(sorted_.size() - 1))].minutes / 60.0;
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
  std::vector<Entry> by_date = sorted_;
  std::ranges::sort(by_date, {}, &Entry::day);
  for (const Entry& entry : by_date) {
    v1::DayValue& value = *evidence.add_days();
    value.set_date(FormatDate(first_ + entry.day));
    value.set_value(entry.minutes / 60.0);
  }
  if (sorted_.empty()) return;
  evidence.set_baseline_start_date(evidence.days(0).date());
  evidence.set_baseline_end_date(evidence.days(evidence.days_size() - 1).date());
}

}  // namespace hearth::alerting
