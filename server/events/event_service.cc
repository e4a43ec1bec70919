#include "server/events/event_service.h"

#include <algorithm>

#include "proto/times.h"
#include "server/api/paging.h"

namespace hearth::server {
namespace {

// A page token is the next event's millisecond, and how many events of that millisecond came
// before it. A home's sensors and values make fewer than this many.
constexpr uint64_t kEventsPerMillisecond = 4096;

void Describe(const v1::Resident& resident, const alerting::Event& event, v1::Event& described) {
  if (event.sensor != alerting::Event::kHub) {
    described.set_sensor(resident.sensors(event.sensor).name());
  }
  *described.mutable_time() = ToProto(event.time);
  described.set_value(static_cast<v1::EventValue>(static_cast<int>(event.value) + 1));
  if (event.battery_percent != alerting::Event::kNoBattery) {
    described.set_battery_percent(event.battery_percent);
  }
}

absl::Status ListEvents(const Backend& backend, const v1::ListEventsRequest& request,
                        v1::ListEventsResponse& response) {
  ASSIGN_OR_RETURN(const size_t size, PageSize(request.page_size(), 1000, 10'000));
  ASSIGN_OR_RETURN(const uint64_t position, ParsePosition(request.page_token(), 0));
  const size_t skip = position % kEventsPerMillisecond;
  const absl::Time start = std::max(FromProto(request.start_time()),
                                    absl::FromUnixMillis(position / kEventsPerMillisecond));
  const absl::Time end =
      request.has_end_time() ? FromProto(request.end_time()) : absl::InfiniteFuture();
  RETURN_IF_ERROR(backend.residents.Find(request.resident()).status());
  ASSIGN_OR_RETURN(const std::vector<alerting::Event> events,
                   backend.events.Read(request.resident(), start, end, skip + size + 1));
  // Looked up after the events, so that it knows all their sensors.
  ASSIGN_OR_RETURN(const HomePtr home, backend.residents.Find(request.resident()));

  for (size_t i = skip; i < std::min(events.size(), skip + size); ++i) {
    Describe(home->resident, events[i], *response.add_events());
  }
  if (skip + size < events.size()) {
    const auto next = events.begin() + skip + size;
    const auto earlier =
        next - std::ranges::lower_bound(events, next->time, {}, &alerting::Event::time);
    response.set_next_page_token(
        std::to_string(absl::ToUnixMillis(next->time) * kEventsPerMillisecond + earlier));
  }
  return absl::OkStatus();
}

absl::Status StreamEvents(Ingest& ingest, const Caller& caller, Exchange& exchange) {
  while (true) {
    google::protobuf::Arena arena;
    auto& request = *google::protobuf::Arena::CreateMessage<v1::StreamEventsRequest>(&arena);
    ASSIGN_OR_RETURN(const bool more, exchange.Read(request));
    if (!more) return absl::OkStatus();
    ASSIGN_OR_RETURN(const v1::IngestEventsResponse response,
                     ingest.Write(caller, request.batch()));
    if (!exchange.Write(response)) return absl::CancelledError();
  }
}

}  // namespace

void AddEventService(Api& api, Backend& backend, Ingest& ingest) {
  api.Unary<v1::IngestEventsRequest, v1::IngestEventsResponse>(
      [&](auto& caller, auto& request) { return ingest.Write(caller, request); });
  api.Add(*v1::StreamEventsRequest::descriptor(), [&](const Caller& caller, Exchange& exchange) {
    return StreamEvents(ingest, caller, exchange);
  });
  // Not a Unary, so that the page's many small messages can share an arena.
  api.Add(*v1::ListEventsRequest::descriptor(), [&](const Caller&, Exchange& exchange) {
    v1::ListEventsRequest request;
    RETURN_IF_ERROR(exchange.Read(request).status());
    google::protobuf::Arena arena;
    auto& response = *google::protobuf::Arena::CreateMessage<v1::ListEventsResponse>(&arena);
    RETURN_IF_ERROR(ListEvents(backend, request, response));
    exchange.Write(response);
    return absl::OkStatus();
  });
}

}  // namespace hearth::server
