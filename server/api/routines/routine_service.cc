#include "server/api/routines/routine_service.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/times.h"
#include "hearth/v1/routine.pb.h"
#include "home/days/summary_message.h"
#include "server/api/calls/asked_room.h"
#include "server/api/routines/routine_query.h"
#include "server/api/routines/routine_views.h"
#include "server/api/services/page.h"

namespace hearth::server {
namespace {

constexpr int kMostClusterDaysInPage = 366;

v1::ListTemporalClustersResponse ClustersOfDay(const Home& home, const Day& day,
                                               std::string_view wanted_room) {
  v1::ListTemporalClustersResponse response;
  for (const RoomClusters& found : day.detail->rooms) {
    if (!wanted_room.empty() && found.room != wanted_room) continue;
    v1::RoomClusters& listed = *response.add_rooms();
    listed.set_date(FormatDate(day.date));
    listed.set_room(found.room);
    WriteClusters(home, found, *listed.mutable_sensors(), *listed.mutable_clusters());
  }
  return response;
}

absl::StatusOr<v1::ListTemporalClustersResponse> ListTemporalClusters(
    const Residents& residents, DaySummaries& summaries,
    const v1::ListTemporalClustersRequest& request) {
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
  ASSIGN_OR_RETURN(const std::string room, RoomAskedFor(*home, request.room()));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size(), 100, kMostClusterDaysInPage));
  ASSIGN_OR_RETURN(const absl::CivilDay last, summaries.DateOrLatest(home, request.end_date()));
  ASSIGN_OR_RETURN(const alerting::DateSpan span, SpanUpTo(last, request.start_date(), 1));
  ASSIGN_OR_RETURN(const uint64_t listed, ParsePosition(request.page_token(), 0));
  const absl::CivilDay first =
      span.first + static_cast<int>(std::min<uint64_t>(listed, last - span.first));
  absl::CivilDay page_last = std::min(last, first + (size - 1));
  ASSIGN_OR_RETURN(
      const History history,
      summaries.AsOf(home, page_last, static_cast<int>(page_last - first) + 1, Depth::kDetail));

  v1::ListTemporalClustersResponse response;
  response.set_timezone(home->resident.timezone());
  Page page(size);
  for (const Day& day : history.days) {
    const v1::ListTemporalClustersResponse part = ClustersOfDay(*history.home, day, room);
    if (!page.Admit(part)) {
      page_last = day.date - 1;
      break;
    }
    response.MergeFrom(part);
  }
  if (page_last < last) response.set_next_page_token(fmt::to_string(page_last - span.first + 1));
  return response;
}

absl::StatusOr<History> HistoryFor(DaySummaries& summaries, const RoutineQuery& query) {
  const alerting::DateSpan span = query.Span();
  return summaries.AsOf(query.home, span.last, static_cast<int>(span.last - span.first) + 1,
                        Depth::kDetail);
}

template <typename Request>
absl::StatusOr<v1::RoutineMap> StoredRoutineMap(const Residents& residents, DaySummaries& summaries,
                                                KeptResults& results, const Request& request) {
  ASSIGN_OR_RETURN(const RoutineQuery query, ReadRoutineQuery(residents, summaries, request));
  std::string name = fmt::format("map/{}/{}/{}", query.room, query.weekday, request.tsne());
  for (const alerting::DateSpan& period : query.periods) {
    name += fmt::format("/{}/{}", FormatDate(period.first), FormatDate(period.last));
  }
  v1::RoutineMap map;
  RETURN_IF_ERROR(results.Memoize(query.home, query.Span().last, name, map, [&] {
    ASSIGN_OR_RETURN(const History history, HistoryFor(summaries, query));
    ASSIGN_OR_RETURN(map, RoutineMapOf(history, query, request.tsne()));
    return absl::OkStatus();
  }));
  return map;
}

absl::StatusOr<v1::RoutineProfile> GetRoutineProfile(const Residents& residents,
                                                     DaySummaries& summaries,
                                                     const v1::GetRoutineProfileRequest& request) {
  ASSIGN_OR_RETURN(const RoutineQuery query, ReadRoutineQuery(residents, summaries, request));
  ASSIGN_OR_RETURN(const History history, HistoryFor(summaries, query));
  return RoutineProfileOf(history, query);
}

}  // namespace

void AddRoutineService(Api& api, const Residents& residents, DaySummaries& summaries,
                       KeptResults& results) {
  api.Unary<v1::ListTemporalClustersRequest, v1::ListTemporalClustersResponse>(
      [&](auto&, auto& request) { return ListTemporalClusters(residents, summaries, request); });
  const auto map = [&](auto&, auto& request) {
    return StoredRoutineMap(residents, summaries, results, request);
  };
  api.Unary<v1::GetRoutineMapRequest, v1::RoutineMap>(map);
  api.Unary<v1::CompareRoutinesRequest, v1::RoutineMap>(map);
  api.Unary<v1::GetRoutineProfileRequest, v1::RoutineProfile>(
      [&](auto&, auto& request) { return GetRoutineProfile(residents, summaries, request); });
}

}  // namespace hearth::server
