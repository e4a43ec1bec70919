#include "server/api/services/intervention.h"

#include <fmt/core.h>

#include <cmath>

#include "analytics/statistics/before_after.h"
#include "base/amounts.h"
#include "home/days/measures.h"

namespace hearth::server {
namespace {

// A week, so that each weekday can have had its turn.
constexpr size_t kFewestDaysToCompare = 7;

// A steady measure can change beyond doubt by so little that both periods read the same.
bool IsLargeEnoughToShow(const v1::MeasureEffect& effect) {
  const double step = effect.unit() == "clock" ? 1.0 / 60 : effect.unit() == "minutes" ? 1 : 0.1;
  return std::abs(effect.difference()) >= step &&
         FormatAmount(effect.mean_before(), effect.unit()) !=
             FormatAmount(effect.mean_after(), effect.unit());
}

std::string DescribeEffect(const v1::MeasureEffect& effect) {
  const bool is_clock = effect.unit() == "clock";
  const auto size = [&](double value) {
    return is_clock ? FormatAmount(std::abs(value) * 60, "minutes")
                    : FormatAmount(std::abs(value), effect.unit());
  };
  const auto change = [&](double value) {
    return size(value) +
           (value < 0 ? (is_clock ? " earlier" : " less") : (is_clock ? " later" : " more"));
  };
  return fmt::format(
      "{} before, {} after: {}, and could be anything from {} to {}.",
      FormatAmount(effect.mean_before(), effect.unit()),
      FormatAmount(effect.mean_after(), effect.unit()),
      effect.clear() ? "the change is " + change(effect.difference()) : "no change is clear",
      change(effect.difference_low()), change(effect.difference_high()));
}

}  // namespace

std::vector<v1::MeasureEffect> CompareAround(const History& history, absl::CivilDay date) {
  std::vector<v1::MeasureEffect> effects;
  for (const Measure& measure : DailyMeasures(history)) {
    std::vector<double> before;
    std::vector<double> after;
    for (size_t i = 0; i < history.days.size(); ++i) {
      if (history.days[i].date == date || std::isnan(measure.values[i])) continue;
      (history.days[i].date < date ? before : after).push_back(measure.values[i]);
    }
    v1::MeasureEffect& effect = effects.emplace_back();
    effect.set_id(measure.id);
    effect.set_label(measure.label);
    effect.set_unit(measure.unit);
    effect.set_days_before(static_cast<int>(before.size()));
    effect.set_days_after(static_cast<int>(after.size()));
    if (std::min(before.size(), after.size()) < kFewestDaysToCompare) {
      effect.set_too_few_days(true);
      effect.set_summary(
          fmt::format("Too few days to tell: {} before and {} after, and it takes {}.",
                      before.size(), after.size(), kFewestDaysToCompare));
      continue;
    }
    const analytics::BeforeAfter runs = analytics::CompareRuns(before, after);
    effect.set_mean_before(runs.mean_before);
    effect.set_mean_after(runs.mean_after);
    effect.set_difference(runs.mean_after - runs.mean_before);
    effect.set_difference_low(runs.low);
    effect.set_difference_high(runs.high);
    effect.set_effect_size(runs.effect_size);
    effect.set_clear((runs.low > 0 || runs.high < 0) && IsLargeEnoughToShow(effect));
    effect.set_summary(DescribeEffect(effect));
  }
  return effects;
}

}  // namespace hearth::server
