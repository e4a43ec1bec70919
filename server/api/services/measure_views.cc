#include "server/api/services/measure_views.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "alerting/episodes/evidence.h"
#include "analytics/statistics/moments.h"
#include "base/times.h"
#include "home/days/comparable.h"
#include "home/days/measures.h"

namespace hearth::server {
namespace {

// Through the evidence that an alert would have, so that a chart and an alert mean the same by it.
v1::Usual UsualIn(const v1::Evidence& evidence) {
  std::vector<double> values;
  for (const v1::DayValue& day : evidence.days()) {
    if (day.date() <= evidence.baseline_end_date()) values.push_back(day.value());
  }
  v1::Usual usual;
  usual.set_median(values.empty() ? evidence.usual() : analytics::QuantileOf(values, 0.5));
  usual.set_low(evidence.usual_low());
  usual.set_high(evidence.usual_high());
  usual.set_typical(evidence.usual());
  usual.set_start_date(evidence.baseline_start_date());
  usual.set_end_date(evidence.baseline_end_date());
  return usual;
}

std::vector<alerting::DatedValue> ObservedIn(const History& history, const Measure& measure,
                                             absl::CivilDay first, absl::CivilDay last) {
  std::vector<alerting::DatedValue> days;
  for (size_t day = 0; day < history.days.size(); ++day) {
    const absl::CivilDay date = history.days[day].date;
    if (first <= date && date <= last && !std::isnan(measure.values[day])) {
      days.push_back({date, measure.values[day]});
    }
  }
  return days;
}

v1::MeasureSeries SeriesOf(const History& history, const Measure& measure, absl::CivilDay first) {
  v1::MeasureSeries series;
  series.set_id(measure.id);
  series.set_label(measure.label);
  series.set_unit(measure.unit);
  for (const auto& [date, value] : ObservedIn(history, measure, first, history.days.back().date)) {
    v1::DayValue& day = *series.add_days();
    day.set_date(FormatDate(date));
    day.set_value(value);
  }
  return series;
}

// An alert whose evidence has no scope can only be shown as it stood when it was raised.
v1::MeasureSeries SeriesOf(const History& history, const v1::Evidence& evidence,
                           absl::CivilDay first) {
  if (evidence.has_scope()) {
    return SeriesOf(history, MeasureOf(history, FromProto(evidence.scope())), first);
  }
  v1::MeasureSeries series;
  series.set_id("measure");
  series.set_label(evidence.measure());
  series.set_unit(evidence.unit());
  for (const v1::DayValue& day : evidence.days()) {
    if (day.date() >= FormatDate(first) && day.date() <= FormatDate(history.days.back().date)) {
      *series.add_days() = day;
    }
  }
  return series;
}

}  // namespace

v1::ListDailyMeasuresResponse DescribeMeasures(const History& history, int days,
                                               std::span<const v1::Alert> episodes) {
  v1::ListDailyMeasuresResponse response;
  if (history.days.empty()) return response;
  const absl::CivilDay last = history.days.back().date;
  const absl::CivilDay first = std::max(history.days.front().date, last - days + 1);
  if (days > 0) response.set_start_date(FormatDate(first));
  response.set_end_date(FormatDate(last));

  const auto date_of = [&](const auto& time) { return history.home->DateOf(FromProto(time)); };
  const auto lasts = [&](const v1::Alert& alert) {
    return !alert.has_ended_at() || date_of(alert.ended_at()) > last;
  };
  std::vector<const v1::Alert*> shown;
  absl::CivilDay usual_until = last;
  for (const v1::Alert& alert : episodes) {
    if (alert.evidence().empty() || date_of(alert.raised_at()) > last + 1) continue;
    const v1::Evidence& evidence = alert.evidence(0);
    if (evidence.has_scope() || alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR)
      shown.push_back(&alert);
    if (alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR && lasts(alert)) {
      usual_until = std::min(usual_until, ParseDate(evidence.baseline_end_date()).value_or(last));
    }
  }

  const History comparable = Comparable(history);
  for (const Measure& measure : DailyMeasures(history)) {
    v1::MeasureSeries& series = *response.add_measures() = SeriesOf(history, measure, first);
    const auto baseline = ObservedIn(history, MeasureOf(comparable, measure.scope),
                                     usual_until - kBaselineDays + 1, usual_until);
    if (baseline.size() < kProvisionalDays) continue;
    *series.mutable_usual() = UsualIn(alerting::MakeEvidence(
        {.baseline = baseline, .usual_is_median = IsClockTime(measure.scope.quantity)}));
  }
  for (const v1::Alert* alert : shown) {
    const v1::Evidence& evidence = alert->evidence(0);
    v1::MeasureSeries series = SeriesOf(history, evidence, first);
    *series.mutable_usual() = UsualIn(evidence);
    series.set_alert(alert->id());
    series.set_change_date(evidence.change_date());
    auto& all = *response.mutable_measures();
    const auto everyday = std::ranges::find(all, series.id(), &v1::MeasureSeries::id);
    if (everyday != all.end() && everyday->alert().empty() && lasts(*alert)) {
      *everyday = std::move(series);
    } else {
      series.set_id(series.id() + "_of_alert_" + alert->id());
      *all.Add() = std::move(series);
    }
  }
  return response;
}

}  // namespace hearth::server
