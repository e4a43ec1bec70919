#include "server/derived/figures/tally.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include "alerting/episodes/casework.h"
#include "alerting/wording/check_names.h"
#include "base/times.h"
#include "home/interpreter/slots.h"

namespace hearth::server {
namespace {

// For Figures and KindFigures.
template <typename Row>
void SetAlertCounts(std::span<const int> hours, double resident_months, Row& row) {
  row.mutable_alerts_by_hour()->Assign(hours.begin(), hours.end());
  row.set_alerts(std::reduce(hours.begin(), hours.end()));
  if (resident_months > 0) row.set_alerts_per_resident(row.alerts() / resident_months);
}

}  // namespace

void Tally::Add(const HomeMonth& month, absl::TimeZone zone) {
  ++residents_;
  resident_months_ += month.monitored_share;
  monitored_slots_ += month.monitored_slots;
  seen_slots_ += month.seen_slots;
  for (const AlertBook::Brief& alert : month.alerts) {
    const int hour = absl::ToCivilHour(alert.raised_at, zone).hour();
    ++hours_[hour];
    ++kinds_[alert.kind][hour];
    ++outcomes_[{alert.outcome, alert.outcome_reason}];
    const auto add_to = [&](Responses& responses) {
      AddWait(alert, alert.acknowledged_at, responses.to_acknowledge);
      AddWait(alert, alert.closed_at, responses.to_close);
    };
    add_to(responses_[v1::ALERT_SEVERITY_UNSPECIFIED]);
    if (alert.severity != v1::ALERT_SEVERITY_UNSPECIFIED) add_to(responses_[alert.severity]);
  }
}

void Tally::AddWait(const AlertBook::Brief& alert, absl::Time done_at, Waits& waits) const {
  v1::Waits& counts = waits.counts;
  absl::Time until = std::min(done_at, alert.ended_at);
  const bool is_done = alerting::WasInTime(done_at, alert.ended_at);
  if (is_done) {
    counts.set_done(counts.done() + 1);
  } else if (until < absl::InfiniteFuture()) {
    counts.set_ended_first(counts.ended_first() + 1);
  } else {
    counts.set_waiting(counts.waiting() + 1);
    until = now_;
  }
  // A clock that was set back meanwhile gives less than nothing.
  waits.seconds.push_back({std::max(absl::ToDoubleSeconds(until - alert.raised_at), 0.0), is_done});
}

v1::Waits Tally::Summed(Waits& waits) {
  v1::Waits summed = waits.counts;
  if (waits.seconds.empty()) return summed;
  std::ranges::sort(waits.seconds, {}, &analytics::Wait::length);
  if (const auto median = analytics::WaitQuantile(waits.seconds, 0.5)) {
    *summed.mutable_median() = ToProto(absl::Seconds(*median));
  }
  if (const auto decile = analytics::WaitQuantile(waits.seconds, 0.9)) {
    *summed.mutable_ninth_decile() = ToProto(absl::Seconds(*decile));
  }
  *summed.mutable_longest() = ToProto(absl::Seconds(waits.seconds.back().length));
  return summed;
}

v1::Figures Tally::Figures() {
  v1::Figures figures;
  figures.set_residents(residents_);
  figures.set_resident_months(resident_months_);
  figures.set_fleet_alerts(fleet_alerts_);
  SetAlertCounts(hours_, resident_months_, figures);
  for (const auto& [kind, hours] : kinds_) {
    v1::KindFigures& row = *figures.add_kinds();
    row.set_kind(kind);
    row.set_title(alerting::TitleOfKind(kind));
    SetAlertCounts(hours, resident_months_, row);
  }
  std::ranges::stable_sort(*figures.mutable_kinds(), std::greater(), &v1::KindFigures::alerts);

  const auto add_times = [&](v1::AlertSeverity severity, Responses& responses) {
    v1::ResponseTimes& times = *figures.add_response_times();
    times.set_severity(severity);
    times.set_alerts(static_cast<int>(responses.to_close.seconds.size()));
    *times.mutable_to_acknowledge() = Summed(responses.to_acknowledge);
    *times.mutable_to_close() = Summed(responses.to_close);
  };
  add_times(v1::ALERT_SEVERITY_UNSPECIFIED, responses_[v1::ALERT_SEVERITY_UNSPECIFIED]);
  for (auto each = responses_.rbegin(); each->first != v1::ALERT_SEVERITY_UNSPECIFIED; ++each) {
    add_times(each->first, each->second);
  }

  for (const auto& [outcome, alerts] : outcomes_) {
    v1::OutcomeCount& count = *figures.add_outcomes();
    count.set_outcome(outcome.first);
    count.set_reason(outcome.second);
    count.set_alerts(alerts);
  }
  std::ranges::stable_sort(*figures.mutable_outcomes(), std::greater(), &v1::OutcomeCount::alerts);

  figures.set_monitored_hours(static_cast<double>(monitored_slots_) / kSlotsPerHour);
  figures.set_seen_hours(static_cast<double>(seen_slots_) / kSlotsPerHour);
  if (monitored_slots_ > 0)
    figures.set_seen_share(figures.seen_hours() / figures.monitored_hours());
  return figures;
}

}  // namespace hearth::server
