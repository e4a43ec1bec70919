#include "server/api/routines/routine_query.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/api/calls/asked_room.h"

namespace hearth::server {
namespace {

using alerting::DateSpan;

// Three years, a week at a time.
constexpr int kMostPeriods = 160;

// Reads a number of a request, where 0 means `usual`.
absl::StatusOr<int> NumberWithin(std::string_view what, int asked, int usual, int least, int most) {
  if (asked == 0) return usual;
  if (asked >= least && asked <= most) return asked;
  return absl::InvalidArgumentError(fmt::format("{} must be from {} to {}", what, least, most));
}

absl::Status CheckSpan(const DateSpan& span) {
  if (span.first <= span.last && span.last - span.first < DaySummaries::kMostDays)
    return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "{} to {} {}", FormatDate(span.first), FormatDate(span.last),
      span.first > span.last ? "ends before it starts"
                             : fmt::format("is over {} days", DaySummaries::kMostDays)));
}

absl::StatusOr<RoutineQuery> QueryWithoutPeriods(const Residents& residents,
                                                 std::string_view resident, const std::string& room,
                                                 int weekday) {
  RoutineQuery query;
  ASSIGN_OR_RETURN(query.home, residents.Find(resident));
  ASSIGN_OR_RETURN(query.room, RoomAskedFor(*query.home, room));
  ASSIGN_OR_RETURN(query.weekday, NumberWithin("the weekday", weekday, 0, 1, 7));
  return query;
}

absl::StatusOr<absl::CivilDay> DateOrLastWhole(const DaySummaries& summaries, const HomePtr& home,
                                               std::string_view date) {
  ASSIGN_OR_RETURN(const absl::CivilDay day, summaries.DateOrLatest(home, date));
  return date.empty() ? day - 1 : day;
}

absl::Status AddSeries(const DaySummaries& summaries, const v1::PeriodChoice& choice,
                       RoutineQuery& query) {
  ASSIGN_OR_RETURN(const int step,
                   NumberWithin("the step in weeks", choice.step_weeks(), 3, 1, 52));
  ASSIGN_OR_RETURN(int count,
                   NumberWithin("the number of periods", choice.count(), 4, 1, kMostPeriods));
  ASSIGN_OR_RETURN(const absl::CivilDay last,
                   DateOrLastWhole(summaries, query.home, choice.date()));
  ASSIGN_OR_RETURN(const auto earliest, summaries.FirstDate(*query.home));
  while (count-- > 0) {
    const absl::CivilDay end = last - int64_t{7} * step * count;
    if (count == 0 || (earliest && end >= *earliest)) {
      query.periods.push_back({end - (kBaselineDays - 1), end});
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<RoutineQuery> WithPeriods(const DaySummaries& summaries,
                                         const v1::PeriodChoice& choice, RoutineQuery query) {
  if (choice.periods().empty()) {
    RETURN_IF_ERROR(AddSeries(summaries, choice, query));
  } else if (choice.step_weeks() != 0 || choice.count() != 0 || !choice.date().empty()) {
    return absl::InvalidArgumentError("give either periods or a series (step, count and date)");
  }
  RETURN_IF_ERROR(
      NumberWithin("the number of periods", choice.periods_size(), 0, 1, kMostPeriods).status());
  for (const v1::Period& period : choice.periods()) {
    ASSIGN_OR_RETURN(const absl::CivilDay last, ParseDate(period.end_date()));
    ASSIGN_OR_RETURN(const DateSpan span, SpanUpTo(last, period.start_date(), kBaselineDays));
    query.periods.push_back(span);
  }
  RETURN_IF_ERROR(CheckSpan(query.Span()));
  return query;
}

}  // namespace

DateSpan RoutineQuery::Span() const {
  return {std::ranges::min(periods, {}, &DateSpan::first).first,
          std::ranges::max(periods, {}, &DateSpan::last).last};
}

absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::GetRoutineMapRequest& request) {
  ASSIGN_OR_RETURN(RoutineQuery query, QueryWithoutPeriods(residents, request.resident(),
                                                           request.room(), request.weekday()));
  const int usual = alerting::RecentRoutineDays(query.weekday);
  ASSIGN_OR_RETURN(const int recent, NumberWithin("the number of recent days",
                                                  request.recent_days(), usual, 7, kBaselineDays));
  ASSIGN_OR_RETURN(const absl::CivilDay last,
                   DateOrLastWhole(summaries, query.home, request.date()));
  const absl::CivilDay first_recent = last - (recent - 1);
  query.periods = {{first_recent - kBaselineDays, first_recent - 1}, {first_recent, last}};
  return query;
}

absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::CompareRoutinesRequest& request) {
  ASSIGN_OR_RETURN(RoutineQuery query, QueryWithoutPeriods(residents, request.resident(),
                                                           request.room(), request.weekday()));
  return WithPeriods(summaries, request.choice(), std::move(query));
}

absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::GetRoutineProfileRequest& request) {
  ASSIGN_OR_RETURN(RoutineQuery query,
                   QueryWithoutPeriods(residents, request.resident(), request.room(), 0));
  return WithPeriods(summaries, request.choice(), std::move(query));
}

absl::StatusOr<DateSpan> SpanUpTo(absl::CivilDay last, std::string_view start_date,
                                  int usual_days) {
  DateSpan span{last - (usual_days - 1), last};
  if (!start_date.empty()) {
    ASSIGN_OR_RETURN(span.first, ParseDate(start_date));
  }
  RETURN_IF_ERROR(CheckSpan(span));
  return span;
}

}  // namespace hearth::server
