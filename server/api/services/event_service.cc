#include "server/api/services/event_service.h"

#include <algorithm>
#include <utility>

#include "base/times.h"
#include "server/api/calls/paging.h"
#include "server/api/services/packed_columns.h"

namespace hearth::server {
namespace {

// A page token is the next event's millisecond, and how many events of that millisecond came
// before it. A home's sensors and values make fewer than this many.
constexpr uint64_t kEventsPerMillisecond = 4096;

// At the most bytes that an event can take, such a page is still under 4 MB.
constexpr int kPackedPage = 300'000;
// A reading takes more, so a page with any is shorter.
constexpr size_t kPackedPageWithReadings = 180'000;

v1::EventValue ValueOf(StoredEvent event) {
  return static_cast<v1::EventValue>(static_cast<int>(event.value()) + 1);
}

void Describe(const v1::Resident& resident, StoredEvent event, v1::Event& described) {
  if (event.sensor() != StoredEvent::kHub) {
    described.set_sensor(resident.sensors(static_cast<int>(event.sensor())).name());
  }
  described.mutable_time()->set_seconds(event.millis() / 1000);
  described.mutable_time()->set_nanos(static_cast<int>(event.millis() % 1000) * 1'000'000);
  described.set_value(ValueOf(event));
  if (event.battery_percent() >= 0) described.set_battery_percent(event.battery_percent());
  if (event.value() == Value::kReading) described.set_number(event.number());
}

// Returns the columns, which are the rest of the response.
std::string Pack(const v1::Resident& resident, std::span<const StoredEvent> events,
                 v1::PackedEvents& packed) {
  for (const v1::Sensor& sensor : resident.sensors()) packed.add_sensors(sensor.name());
  packed.add_sensors("");
  return EncodeColumns(events, /*hub=*/resident.sensors_size());
}

}  // namespace

absl::StatusOr<std::string> ListEvents(const Residents& residents, const EventLog& log,
                                       const v1::ListEventsRequest& request,
                                       v1::ListEventsResponse& response) {
  ASSIGN_OR_RETURN(const size_t size, request.packed()
                                          ? PageSize(request.page_size(), kPackedPage, kPackedPage)
                                          : PageSize(request.page_size(), 1000, 10'000));
  ASSIGN_OR_RETURN(const uint64_t position, ParsePosition(request.page_token(), 0));
  const size_t skip = position % kEventsPerMillisecond;
  const absl::Time start =
      std::max(FromProto(request.start_time()),
               absl::FromUnixMillis(static_cast<int64_t>(position / kEventsPerMillisecond)));
  const absl::Time end =
      request.has_end_time() ? FromProto(request.end_time()) : absl::InfiniteFuture();
  std::vector<StoredEvent> events;
  size_t wanted = skip + size + 1;
  const size_t wanted_with_readings = skip + kPackedPageWithReadings + 1;
  events.reserve(wanted);
  RETURN_IF_ERROR(residents.Find(request.resident()).status());
  RETURN_IF_ERROR(log.Visit(request.resident(), start, end, [&](auto some) {
    some = some.first(std::min(some.size(), wanted - events.size()));
    events.insert(events.end(), some.begin(), some.end());
    if (wanted > wanted_with_readings &&
        std::ranges::find(some, Value::kReading, &StoredEvent::value) != some.end()) {
      wanted = wanted_with_readings;
    }
    return events.size() < wanted;
  }));
  events.resize(std::min(events.size(), wanted));
  // Looked up after the events, so that it knows all their sensors.
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));

  if (events.size() == wanted) {
    const int64_t next = events.back().millis();
    events.pop_back();
    const auto earlier =
        events.end() - std::ranges::lower_bound(events, next, {}, &StoredEvent::millis);
    response.set_next_page_token(std::to_string(next * kEventsPerMillisecond + earlier));
  }
  const auto page = std::span(events).subspan(std::min(skip, events.size()));
  if (request.packed()) return Pack(home->resident, page, *response.mutable_packed());
  for (const StoredEvent event : page) Describe(home->resident, event, *response.add_events());
  return "";
}

void AddEventService(Api& api, const Residents& residents, const EventLog& log, Ingest& ingest) {
  api.AddWrite(*v1::IngestEventsRequest::descriptor(), [&](auto& caller, auto& request) {
    return ingest.Write(caller, static_cast<const v1::IngestEventsRequest&>(request));
  });
  api.AddWrite(*v1::StreamEventsRequest::descriptor(), [&](auto& caller, auto& request) {
    return ingest.Write(caller, static_cast<const v1::StreamEventsRequest&>(request).batch());
  });
  // Not a Unary, so that the page's many small messages can share an arena.
  api.Add(*v1::ListEventsRequest::descriptor(), [&](const Caller&, Exchange& exchange) {
    v1::ListEventsRequest request;
    RETURN_IF_ERROR(exchange.Read(request).status());
    google::protobuf::Arena arena;
    auto& response = *google::protobuf::Arena::CreateMessage<v1::ListEventsResponse>(&arena);
    ASSIGN_OR_RETURN(std::string rest, ListEvents(residents, log, request, response));
    exchange.WriteWith(response, std::move(rest));
    return absl::OkStatus();
  });
}

}  // namespace hearth::server
