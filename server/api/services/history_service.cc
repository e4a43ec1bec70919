#include "server/api/services/history_service.h"

#include <algorithm>

#include "base/times.h"
#include "home/days/comparable.h"
#include "home/days/summary_message.h"
#include "server/api/calls/asked_room.h"
#include "server/api/services/history_views.h"
#include "server/api/services/intervention.h"
#include "server/api/services/measure_views.h"
#include "server/api/services/page.h"

namespace hearth::server {
namespace {

absl::StatusOr<History> HistoryUpTo(const Residents& residents, DaySummaries& summaries,
                                    const std::string& resident, const std::string& date,
                                    int days) {
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(resident));
  ASSIGN_OR_RETURN(const absl::CivilDay last, summaries.DateOrLatest(home, date));
  return summaries.Lived(home, last, days == 0 ? kBaselineDays : days);
}

absl::StatusOr<v1::ListDaySummariesResponse> ListDaySummaries(
    const Residents& residents, DaySummaries& summaries,
    const v1::ListDaySummariesRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size(), 31, 366));
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
  ASSIGN_OR_RETURN(const auto earliest, summaries.FirstDate(*home));
  ASSIGN_OR_RETURN(absl::CivilDay last, summaries.DateOrLatest(home, ""));
  absl::CivilDay first = earliest.value_or(last + 1);
  for (const std::string& start : {request.start_date(), request.page_token()}) {
    if (start.empty()) continue;
    ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(start));
    first = std::max(first, date);
  }
  if (!request.end_date().empty()) {
    ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(request.end_date()));
    if (ParseDate(request.start_date()).value_or(date) > date) {
      return absl::InvalidArgumentError("the first date is after the last");
    }
    last = std::min(last, date);
  }

  v1::ListDaySummariesResponse response;
  if (first > last) return response;
  const absl::CivilDay page_last = std::min(last, first + (size - 1));
  ASSIGN_OR_RETURN(
      const auto history,
      summaries.AsOf(home, page_last, static_cast<int>(page_last - first) + 1, Depth::kDetail));
  ASSIGN_OR_RETURN(const absl::CivilDay next, summaries.PastLongSilence(*home, page_last + 1));
  if (next <= last) response.set_next_page_token(FormatDate(next));
  Page page(size);
  for (const Day& day : history.days) {
    v1::DaySummary summary = SummaryMessage(history, day);
    if (!page.Admit(summary)) {
      response.set_next_page_token(FormatDate(day.date));
      break;
    }
    *response.add_days() = std::move(summary);
  }
  return response;
}

absl::StatusOr<v1::ListDailyMeasuresResponse> ListDailyMeasures(
    const Residents& residents, DaySummaries& summaries, const AlertBook& alerts,
    const v1::ListDailyMeasuresRequest& request) {
  const int days = request.days() == 0 ? kBaselineDays : request.days();
  ASSIGN_OR_RETURN(const auto history,
                   HistoryUpTo(residents, summaries, request.resident(), request.end_date(),
                               days < 0 ? days : std::max(days, kEvaluatedDays)));
  if (history.days.empty()) return v1::ListDailyMeasuresResponse();
  ASSIGN_OR_RETURN(
      const auto episodes,
      alerts.Episodes(request.resident(), history.home->StartOf(history.days.back().date - days)));
  return DescribeMeasures(history, days, episodes);
}

absl::StatusOr<v1::ActivityMap> GetActivityMap(const Residents& residents, DaySummaries& summaries,
                                               const v1::GetActivityMapRequest& request) {
  ASSIGN_OR_RETURN(const auto history, HistoryUpTo(residents, summaries, request.resident(),
                                                   request.end_date(), request.days()));
  ASSIGN_OR_RETURN(const std::string room, RoomAskedFor(*history.home, request.room()));
  return DescribeActivity(history, room);
}

absl::StatusOr<v1::InterventionComparison> CompareIntervention(
    const Residents& residents, DaySummaries& summaries,
    const v1::CompareInterventionRequest& request) {
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
  v1::InterventionComparison comparison;
  comparison.set_days(request.days() == 0 ? 28 : request.days());
  if (comparison.days() < 7 || comparison.days() > 366) {
    return absl::InvalidArgumentError("each period is 7 to 366 days long");
  }
  comparison.set_date(request.date());
  if (request.has_life_event()) {
    const auto& events = home->resident.life_events();
    const auto event = std::ranges::find(events, request.life_event(), &v1::LifeEvent::id);
    if (event == events.end()) {
      return absl::NotFoundError("the resident has no life event \"" + request.life_event() + "\"");
    }
    comparison.set_name(event->note());
    comparison.set_date(FormatDate(home->DateOf(FromProto(event->start_time()))));
  }
  ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(comparison.date()));
  ASSIGN_OR_RETURN(const auto history,
                   summaries.Lived(home, date + comparison.days(), 2 * comparison.days() + 1));
  for (v1::MeasureEffect& effect : CompareAround(history, date)) {
    *comparison.add_effects() = std::move(effect);
  }
  return comparison;
}

}  // namespace

void AddHistoryService(Api& api, const Residents& residents, DaySummaries& summaries,
                       const AlertBook& alerts) {
  api.Unary<v1::ListDaySummariesRequest, v1::ListDaySummariesResponse>(
      [&](auto&, auto& request) { return ListDaySummaries(residents, summaries, request); });
  api.Unary<v1::GetBaselineRequest, v1::Baseline>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::Baseline> {
        ASSIGN_OR_RETURN(const auto history,
                         HistoryUpTo(residents, summaries, request.resident(), request.date(), 0));
        return DescribeBaseline(Comparable(history));
      });
  api.Unary<v1::ListDailyMeasuresRequest, v1::ListDailyMeasuresResponse>([&](auto&, auto& request) {
    return ListDailyMeasures(residents, summaries, alerts, request);
  });
  api.Unary<v1::GetActivityMapRequest, v1::ActivityMap>(
      [&](auto&, auto& request) { return GetActivityMap(residents, summaries, request); });
  api.Unary<v1::ListSensorHealthRequest, v1::ListSensorHealthResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::ListSensorHealthResponse> {
        ASSIGN_OR_RETURN(const auto history,
                         HistoryUpTo(residents, summaries, request.resident(), "", 0));
        return DescribeSensors(history);
      });
  api.Unary<v1::CompareInterventionRequest, v1::InterventionComparison>(
      [&](auto&, auto& request) { return CompareIntervention(residents, summaries, request); });
}

}  // namespace hearth::server
