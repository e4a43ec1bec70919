#include "server/api/routines/routine_service.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/times.h"
#include "hearth/v1/routine.pb.h"
#include "server/api/calls/paging.h"
#include "server/api/routines/routine_query.h"
#include "server/api/routines/routine_views.h"

namespace hearth::server {
namespace {

constexpr int kMostClusterDaysInPage = 366;

void AddClustersOfDay(const v1::DaySummary& day, std::string_view wanted_room,
                      v1::ListTemporalClustersResponse& response, size_t& bytes) {
  for (const v1::RoomDay& room : day.rooms()) {
    if (room.clusters().empty() || !(wanted_room.empty() || IsRoom(room.room(), wanted_room))) {
      continue;
    }
    v1::RoomClusters& listed = *response.add_rooms();
    listed.set_date(day.date());
    listed.set_room(room.room());
    *listed.mutable_sensors() = room.sensors();
    *listed.mutable_clusters() = room.clusters();
    bytes += listed.ByteSizeLong();
  }
}

absl::StatusOr<v1::ListTemporalClustersResponse> ListTemporalClusters(
    Backend& backend, const v1::ListTemporalClustersRequest& request) {
  ASSIGN_OR_RETURN(const HomePtr home, backend.residents.Find(request.resident()));
  RETURN_IF_ERROR(CheckRoom(*home, request.room()));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size(), 100, kMostClusterDaysInPage));
  ASSIGN_OR_RETURN(const absl::CivilDay last, backend.days.DateOrLatest(home, request.end_date()));
  ASSIGN_OR_RETURN(const alerting::DateSpan span, SpanUpTo(last, request.start_date(), 1));
  ASSIGN_OR_RETURN(const uint64_t listed, ParsePosition(request.page_token(), 0));
  const absl::CivilDay first = span.first + std::min<uint64_t>(listed, last - span.first);
  absl::CivilDay page_last = std::min(last, first + (size - 1));
  ASSIGN_OR_RETURN(const History history,
                   backend.days.AsOf(home, page_last, static_cast<int>(page_last - first) + 1));

  v1::ListTemporalClustersResponse response;
  response.set_timezone(home->resident.timezone());
  size_t bytes = 0;
  for (const Day& day : history.days) {
    AddClustersOfDay(*day.summary, request.room(), response, bytes);
    if (bytes >= kMostPageBytes) {
      page_last = day.date;
      break;
    }
  }
  if (page_last < last) response.set_next_page_token(fmt::to_string(page_last - span.first + 1));
  return response;
}

absl::StatusOr<History> HistoryFor(Backend& backend, const RoutineQuery& query) {
  const alerting::DateSpan span = query.Span();
  return backend.days.AsOf(query.home, span.last, static_cast<int>(span.last - span.first) + 1);
}

template <typename Request>
absl::StatusOr<v1::RoutineMap> StoredRoutineMap(Backend& backend, const Request& request) {
  ASSIGN_OR_RETURN(const RoutineQuery query, ReadRoutineQuery(backend, request));
  std::string name = fmt::format("map/{}/{}/{}", query.room, query.weekday, request.tsne());
  for (const alerting::DateSpan& period : query.periods) {
    name += fmt::format("/{}/{}", FormatDate(period.first), FormatDate(period.last));
  }
  v1::RoutineMap map;
  RETURN_IF_ERROR(backend.days.Memoize(query.home, query.Span().last, name, map, [&] {
    ASSIGN_OR_RETURN(const History history, HistoryFor(backend, query));
    ASSIGN_OR_RETURN(map, RoutineMapOf(history, query, request.tsne()));
    return absl::OkStatus();
  }));
  return map;
}

absl::StatusOr<v1::RoutineProfile> GetRoutineProfile(Backend& backend,
                                                     const v1::GetRoutineProfileRequest& request) {
  ASSIGN_OR_RETURN(const RoutineQuery query, ReadRoutineQuery(backend, request));
  ASSIGN_OR_RETURN(const History history, HistoryFor(backend, query));
  return RoutineProfileOf(history, query);
}

}  // namespace

void AddRoutineService(Api& api, Backend& backend) {
  const auto add = [&]<typename Request, typename Response>(
                       absl::StatusOr<Response> (*handler)(Backend&, const Request&)) {
    api.Unary<Request, Response>([&backend, handler](const Caller&, const Request& request) {
      return handler(backend, request);
    });
  };
  add(ListTemporalClusters);
  add(&StoredRoutineMap<v1::GetRoutineMapRequest>);
  add(&StoredRoutineMap<v1::CompareRoutinesRequest>);
  add(GetRoutineProfile);
}

}  // namespace hearth::server
