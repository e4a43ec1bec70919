#include "alerting/plan/call_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "alerting/wording/phrases.h"
#include "base/amounts.h"
#include "base/times.h"
#include "home/interpreter/care_plan.h"

namespace hearth::alerting {
namespace {

v1::CareCall DescribeCall(const Home& home, const Occurrence& one) {
  v1::CareCall call;
  call.set_life_event(one.id);
  call.set_date(FormatDate(home.DateOf(one.start)));
  *call.mutable_planned_start_time() = ToProto(one.start);
  *call.mutable_planned_end_time() = ToProto(one.end);
  *call.mutable_planned_length() = ToProto(one.planned_length);
  call.set_verdict(one.verdict);
  call.set_evidence(one.evidence);
  if (one.verdict == v1::VERDICT_MET) {
    *call.mutable_arrival_time() = ToProto(one.seen);
    *call.mutable_length() = ToProto(absl::Floor(one.length, absl::Seconds(1)));
    call.set_is_short(one.length < kShareOfShortCall * one.planned_length);
  }
  if (one.unseen_since < absl::InfiniteFuture()) {
    *call.mutable_unseen_since_time() = ToProto(one.unseen_since);
  }
  return call;
}

std::string SayTotals(const v1::CareCallTotals& totals) {
  const int due = totals.came() + totals.missed() + totals.cannot_tell();
  const auto seem = [](int calls) {
    return fmt::format("{} seem{}", calls, calls == 1 ? "s" : "");
  };
  std::string text = due == 0 ? "No care call was due."
                              : fmt::format(
                                    "Of {}, {} to have been made, {} to have been missed, and "
                                    "Hearth cannot tell for {}.",
                                    FormatCount(due, "planned call"), seem(totals.came()),
                                    seem(totals.missed()), totals.cannot_tell());
  if (totals.came() > 0) {
    text +=
        fmt::format(" Those that were made lasted {} on average, against {} planned; {} {} short.",
                    SayLength(FromProto(totals.length()) / totals.came()),
                    SayLength(FromProto(totals.planned_length()) / totals.came()),
                    totals.short_calls(), totals.short_calls() == 1 ? "was" : "were");
  }
  if (totals.away() > 0) {
    text += fmt::format(" The resident was away for {}.", FormatCount(totals.away(), "other call"));
  }
  return text;
}

v1::CareCallTotals TotalsOf(const google::protobuf::RepeatedPtrField<v1::CareCall>& calls) {
  const auto count = [&](v1::Verdict verdict) {
    return static_cast<int>(std::ranges::count(calls, verdict, &v1::CareCall::verdict));
  };
  v1::CareCallTotals totals;
  totals.set_came(count(v1::VERDICT_MET));
  totals.set_short_calls(static_cast<int>(std::ranges::count_if(calls, &v1::CareCall::is_short)));
  totals.set_missed(count(v1::VERDICT_MISSED));
  totals.set_cannot_tell(count(v1::VERDICT_CANNOT_TELL));
  totals.set_away(count(v1::VERDICT_AWAY));
  absl::Duration planned;
  absl::Duration stayed;
  for (const v1::CareCall& call : calls) {
    if (call.verdict() != v1::VERDICT_MET) continue;
    planned += FromProto(call.planned_length());
    stayed += FromProto(call.length());
  }
  *totals.mutable_planned_length() = ToProto(planned);
  *totals.mutable_length() = ToProto(stayed);
  totals.set_summary(SayTotals(totals));
  return totals;
}

}  // namespace

std::vector<Occurrence> CallsOf(const History& history) {
  std::vector<Occurrence> calls;
  for (std::ptrdiff_t index = 0; index <= std::ssize(history.days); ++index) {
    const Day* day = history.DayAt(index);
    if (day == nullptr) continue;
    for (const Occurrence& call : day->summary->calls) Update(calls, call);
  }
  ApplyHindsight(calls);
  return calls;
}

v1::ListCareCallsResponse ListCalls(const History& history, absl::CivilDay first,
                                    absl::CivilDay last) {
  const Home& home = *history.home;
  const bool is_monitored = home.resident.monitoring() == v1::MONITORING_ON;
  v1::ListCareCallsResponse response;
  for (const Occurrence& call : CallsOf(history)) {
    const absl::CivilDay date = home.DateOf(call.start);
    // After the end of an import the home is not quiet, but unknown.
    const bool is_past_events =
        !is_monitored && call.latest > history.now && call.verdict != v1::VERDICT_MET;
    if (date < first || date > last || is_past_events) continue;
    *response.add_calls() = DescribeCall(home, call);
  }
  *response.mutable_totals() = TotalsOf(response.calls());
  return response;
}

v1::ListCareCallsResponse ListCalls(const History& history) {
  if (history.days.empty()) return ListCalls(history, {}, {});
  return ListCalls(history, history.days.front().date, history.days.back().date);
}

}  // namespace hearth::alerting
