#include "alerting/assessment/care_calls.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "alerting/wording/phrases.h"
#include "analytics/statistics/moments.h"
#include "base/amounts.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// The calls that were due in the same hours of the day.
struct CallTally {
  int due = 0;
  int short_calls = 0;
  std::vector<int> missed_days;
  // Of those that were made, in minutes.
  std::vector<double> arrivals;
  std::vector<double> lengths;
  std::vector<double> planned_lengths;
};

void CountCall(const AssessedPeriod& period, const v1::CareCall& call, CallTally& tally) {
  const Home& home = *period.lived().home;
  const absl::CivilDay date = home.DateOf(FromProto(call.planned_start_time()));
  ++tally.due;
  if (call.verdict() == v1::VERDICT_MISSED) {
    tally.missed_days.push_back(static_cast<int>(date - period.lived().days.front().date));
  }
  if (call.verdict() != v1::VERDICT_MET) return;
  tally.short_calls += call.is_short() ? 1 : 0;
  tally.arrivals.push_back(static_cast<double>(
      absl::ToCivilMinute(FromProto(call.arrival_time()), home.zone) - absl::CivilMinute(date)));
  tally.lengths.push_back(absl::ToDoubleMinutes(FromProto(call.length())));
  tally.planned_lengths.push_back(absl::ToDoubleMinutes(FromProto(call.planned_length())));
}

void AddCallFinding(const AssessedPeriod& period, const std::string& hours, const CallTally& tally,
                    v1::AssessmentTopic& topic) {
  const int64_t made = std::ssize(tally.lengths);
  const int64_t missed = std::ssize(tally.missed_days);
  if (made + missed == 0) {
    return AddUnknown(fmt::format("Hearth cannot tell whether the call of {} is made.", hours),
                      fmt::format("The door and the movement settle none of the {} planned.",
                                  FormatCount(tally.due, "call")),
                      topic);
  }
  const auto median = [](const std::vector<double>& all) {
    return analytics::QuantileOf(all, 0.5);
  };
  std::vector<std::string> evidence;
  if (made > 0) {
    evidence.push_back(fmt::format("Somebody usually comes at {} and stays {}, against {} planned.",
                                   SayClock(median(tally.arrivals) / 60),
                                   SayAmount(median(tally.lengths), "minutes"),
                                   SayAmount(median(tally.planned_lengths), "minutes")));
  }
  if (missed > 0) {
    evidence.push_back(
        fmt::format("Nobody seems to have come on {}.", period.SayDates(tally.missed_days)));
  }
  if (made + missed < tally.due) {
    evidence.push_back(
        fmt::format("Hearth cannot tell for {}.", FormatCount(tally.due - made - missed, "call")));
  }
  AddFinding(
      fmt::format("The call of {} seems to have been made on {} of {}{}{}.", hours, made,
                  FormatCount(tally.due, "day"),
                  tally.short_calls > 0 ? fmt::format(" (short on {})", tally.short_calls) : "",
                  missed > 0 ? fmt::format(", and missed on {}", missed) : ""),
      fmt::format("{}", fmt::join(evidence, " ")), topic);
}

}  // namespace

v1::AssessmentTopic CareCallsTopic(const AssessedPeriod& period,
                                   const v1::ListCareCallsResponse& calls) {
  v1::AssessmentTopic topic = NewTopic("care_calls", "Care calls");
  const auto clock = [&](const google::protobuf::Timestamp& time) {
    return absl::FormatTime("%H:%M", FromProto(time), period.lived().home->zone);
  };
  std::map<std::string, CallTally> by_hours;
  for (const v1::CareCall& call : calls.calls()) {
    if (call.verdict() == v1::VERDICT_AWAY || call.verdict() == v1::VERDICT_PENDING) continue;
    CountCall(period, call,
              by_hours[clock(call.planned_start_time()) + " to " + clock(call.planned_end_time())]);
  }
  for (const auto& [hours, tally] : by_hours) AddCallFinding(period, hours, tally, topic);
  if (by_hours.empty()) {
    AddFinding("No care call was due in this period.",
               calls.calls().empty()
                   ? "None is planned in Hearth for these dates. If carers do come, the findings "
                     "take their movement for the resident's."
                   : calls.totals().summary(),
               topic);
  }
  return topic;
}

}  // namespace hearth::alerting
