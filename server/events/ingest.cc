#include "server/events/ingest.h"

#include <algorithm>

#include "proto/sensor_names.h"
#include "proto/times.h"
#include "server/events/batch_reader.h"
#include "server/residents/validation.h"
#include "server/runtime/metrics.h"

namespace hearth::server {
namespace {

// An event this recent shows that the home is connected.
constexpr absl::Duration kLiveWithin = absl::Hours(1);

// The sensor's place in the list, or the list's size.
int PlaceOfSensor(const v1::Resident& resident, std::string_view name) {
  const auto& sensors = resident.sensors();
  return std::ranges::find(sensors, name, &v1::Sensor::name) - sensors.begin();
}

}  // namespace

Ingest::Ingest(Backend& backend, Announce announce)
    : backend_(backend),
      announce_(std::move(announce)),
      stored_(
          Counters(backend.metrics, "hearth_events_stored_total", "New events stored.").Add({})),
      repeated_(Counters(backend.metrics, "hearth_events_repeated_total",
                         "Events that were stored already.")
                    .Add({})) {
  auto& rejected = Counters(backend.metrics, "hearth_events_rejected_total",
                            "Events in refused batches, by the reason for refusing.");
  for (const char* reason :
       {"batch_size", "resident", "time", "value", "sensor", "day_size", "store"}) {
    rejected_[reason] = &rejected.Add({{"reason", reason}});
  }
}

absl::Status Ingest::Reject(std::string_view reason, int events, absl::Status why) const {
  if (!why.ok()) rejected_.at(reason)->Increment(events);
  return why;
}

absl::Status Ingest::Register(HomeBatch& batch) const {
  HomePtr& home = batch.arrival.home;
  const auto is_unknown = [](const v1::Resident& resident, std::string_view name) {
    return !name.empty() && PlaceOfSensor(resident, name) == resident.sensors_size();
  };
  if (std::ranges::any_of(batch.names,
                          [&](auto name) { return is_unknown(home->resident, name); })) {
    const auto add = [&](v1::Resident& resident) {
      for (const std::string_view name : batch.names) {
        if (resident.sensors_size() > kMostSensors || !is_unknown(resident, name)) continue;
        v1::Sensor& sensor = *resident.add_sensors();
        sensor.set_name(std::string(name));
        CompleteSensor(sensor);
      }
      return absl::OkStatus();
    };
    ASSIGN_OR_RETURN(home, backend_.residents.Update(home->resident.id(), add));
  }
  std::vector<uint32_t> places;
  places.reserve(batch.names.size());
  for (const std::string_view name : batch.names) {
    places.push_back(name.empty() ? StoredEvent::kHub : PlaceOfSensor(home->resident, name));
  }
  for (StoredEvent& event : batch.arrival.events) {
    event = {event.millis(), places[event.sensor()], event.value(), event.battery_percent()};
  }
  return absl::OkStatus();
}

absl::Status Ingest::StartMonitoring(const alerting::Home& home) const {
  const auto start = [&](v1::Resident& resident) {
    if (resident.monitoring() == v1::MONITORING_NOT_STARTED) {
      resident.set_monitoring(v1::MONITORING_ON);
      *resident.mutable_monitoring_start_time() = ToProto(backend_.clock.Now());
    }
    return absl::OkStatus();
  };
  return backend_.residents.Update(home.resident.id(), start).status();
}

absl::StatusOr<v1::IngestEventsResponse> Ingest::Write(const Caller& caller,
                                                       const v1::IngestEventsRequest& request) {
  const int count = CountEvents(request);
  const absl::Time now = backend_.clock.Now();
  BatchReader reader(caller, backend_.residents, now);
  absl::StatusOr<std::vector<HomeBatch>> batches = reader.Read(request);
  if (!batches.ok()) return Reject(reader.reason(), count, batches.status());
  const int64_t live_from = absl::ToUnixMillis(now - kLiveWithin);
  std::vector<Days::Arrival> arrivals;
  std::vector<HomePtr> gone_live;
  for (HomeBatch& batch : *batches) {
    RETURN_IF_ERROR(Reject("sensor", count, Register(batch)));
    if (!request.history() &&
        batch.arrival.home->resident.monitoring() == v1::MONITORING_NOT_STARTED &&
        std::ranges::any_of(batch.arrival.events,
                            [&](auto& e) { return e.millis() >= live_from; })) {
      gone_live.push_back(batch.arrival.home);
    }
    arrivals.push_back(std::move(batch.arrival));
  }
  const absl::Status appended = backend_.days.Append(arrivals);
  RETURN_IF_ERROR(
      Reject(absl::IsInvalidArgument(appended) ? "day_size" : "store", count, appended));

  v1::IngestEventsResponse response;
  for (const Days::Arrival& arrival : arrivals) {
    if (!arrival.events.empty()) announce_(arrival);
    response.set_stored(response.stored() + arrival.events.size());
  }
  response.set_repeated(count - response.stored());
  stored_.Increment(response.stored());
  repeated_.Increment(response.repeated());
  for (const HomePtr& home : gone_live) RETURN_IF_ERROR(StartMonitoring(*home));
  return response;
}

}  // namespace hearth::server
