#include "alerting/episodes/evidence.h"

#include <numeric>
#include <vector>

#include "analytics/statistics/moments.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

std::vector<double> ValuesOf(std::span<const DatedValue> days) {
  std::vector<double> values;
  values.reserve(days.size());
  for (const DatedValue& day : days) values.push_back(day.value);
  return values;
}

}  // namespace

double Typical(std::span<const DatedValue> days, bool median) {
  const std::vector<double> values = ValuesOf(days);
  return median ? analytics::QuantileOf(values, 0.5)
                : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

v1::Evidence MakeEvidence(const Measured& measured) {
  v1::Evidence evidence;
  evidence.set_measure(measured.measure);
  evidence.set_unit(measured.unit);
  evidence.set_recent(measured.recent);
  evidence.set_strength(measured.strength);
  evidence.set_provisional(measured.baseline.size() < measured.settled_days);
  for (const std::span<const DatedValue> days : {measured.baseline, measured.since}) {
    for (const auto& [date, value] : days) {
      v1::DayValue& day = *evidence.add_days();
      day.set_date(FormatDate(date));
      day.set_value(value);
    }
  }
  if (!measured.since.empty()) {
    evidence.set_change_date(FormatDate(measured.change_date.value_or(measured.since[0].date)));
  }
  if (measured.baseline.empty()) return evidence;
  const std::vector<double> usual = ValuesOf(measured.baseline);
  evidence.set_usual(Typical(measured.baseline, measured.usual_is_median));
  evidence.set_usual_low(analytics::QuantileOf(usual, 0.1));
  evidence.set_usual_high(analytics::QuantileOf(usual, 0.9));
  evidence.set_baseline_start_date(FormatDate(measured.baseline.front().date));
  evidence.set_baseline_end_date(FormatDate(measured.baseline.back().date));
  return evidence;
}

}  // namespace hearth::alerting
