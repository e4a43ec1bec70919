#include "server/api/services/event_service.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/times.h"
#include "server/api/calls/paging.h"
#include "server/records/varints.h"

namespace hearth::server {
namespace {

// A page token is the next event's millisecond, and how many events of that millisecond came
// before it. A home's sensors and values make fewer than this many.
constexpr uint64_t kEventsPerMillisecond = 4096;

// At the most bytes that an event can take, such a page is still under 4 MB.
constexpr int kPackedPage = 300'000;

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
}

// Writes a packed field in its wire form, as an unknown field, which any reader takes for the field
// itself. Protobuf would go over each column three times.
template <auto kWrite = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray,
          typename Function>
void WriteColumn(std::span<const StoredEvent> events, int field, v1::PackedEvents& packed,
                 Function cell) {
  if (events.empty()) return;
  // Times have 43 bits, so no cell is longer than the word that WriteUnevenVarint writes.
  const auto start = std::make_unique_for_overwrite<uint8_t[]>(events.size() * sizeof(uint64_t));
  uint8_t* end = start.get();
  for (const StoredEvent event : events) end = kWrite(cell(event), end);
  v1::PackedEvents::GetReflection()
      ->MutableUnknownFields(&packed)
      ->AddLengthDelimited(field)
      ->assign(reinterpret_cast<const char*>(start.get()), end - start.get());
}

void Pack(const v1::Resident& resident, std::span<const StoredEvent> events,
          v1::PackedEvents& packed) {
  for (const v1::Sensor& sensor : resident.sensors()) packed.add_sensors(sensor.name());
  const uint32_t hub = packed.sensors_size();
  packed.add_sensors("");
  using Packed = v1::PackedEvents;
  const auto as_sint = [](int64_t n) { return static_cast<uint64_t>(n < 0 ? -2 * n - 1 : 2 * n); };
  WriteColumn<WriteUnevenVarint>(events, Packed::kStepsFieldNumber, packed,
                                 [&, before = int64_t{0}](StoredEvent e) mutable {
                                   return as_sint(e.millis() - std::exchange(before, e.millis()));
                                 });
  WriteColumn(events, Packed::kSensorIndexesFieldNumber, packed,
              [hub](StoredEvent e) { return std::min(e.sensor(), hub); });
  if (std::ranges::any_of(events, [](auto e) { return e.value() != Value::kActive; })) {
    WriteColumn(events, Packed::kValuesFieldNumber, packed,
                [](StoredEvent e) { return ValueOf(e); });
  }
  if (std::ranges::any_of(events, [](StoredEvent e) { return e.battery_percent() >= 0; })) {
    WriteColumn(events, Packed::kBatteryPercentsFieldNumber, packed,
                [&](StoredEvent e) { return as_sint(e.battery_percent()); });
  }
}

}  // namespace

absl::Status ListEvents(const Residents& residents, const EventLog& log,
                        const v1::ListEventsRequest& request, v1::ListEventsResponse& response) {
  ASSIGN_OR_RETURN(const size_t size, request.packed()
                                          ? PageSize(request.page_size(), kPackedPage, kPackedPage)
                                          : PageSize(request.page_size(), 1000, 10'000));
  ASSIGN_OR_RETURN(const uint64_t position, ParsePosition(request.page_token(), 0));
  const size_t skip = position % kEventsPerMillisecond;
  const absl::Time start = std::max(FromProto(request.start_time()),
                                    absl::FromUnixMillis(position / kEventsPerMillisecond));
  const absl::Time end =
      request.has_end_time() ? FromProto(request.end_time()) : absl::InfiniteFuture();
  std::vector<StoredEvent> events;
  const size_t wanted = skip + size + 1;
  events.reserve(wanted);
  RETURN_IF_ERROR(residents.Find(request.resident()).status());
  RETURN_IF_ERROR(log.Visit(request.resident(), start, end, [&](auto some) {
    some = some.first(std::min(some.size(), wanted - events.size()));
    events.insert(events.end(), some.begin(), some.end());
    return events.size() < wanted;
  }));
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
  if (request.packed()) {
    Pack(home->resident, page, *response.mutable_packed());
  } else {
    for (const StoredEvent event : page) Describe(home->resident, event, *response.add_events());
  }
  return absl::OkStatus();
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
    RETURN_IF_ERROR(ListEvents(residents, log, request, response));
    exchange.Write(response);
    return absl::OkStatus();
  });
}

}  // namespace hearth::server
