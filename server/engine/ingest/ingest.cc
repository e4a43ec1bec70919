#include "server/engine/ingest/ingest.h"

#include <algorithm>

#include "base/times.h"
#include "home/devices/sensor_names.h"
#include "server/engine/ingest/batch_reader.h"
#include "server/engine/metrics/metrics.h"

namespace hearth::server {
namespace {

// An event this recent shows that the home is connected.
constexpr absl::Duration kLiveWithin = absl::Hours(1);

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
  if (batch.new_sensors.empty()) return absl::OkStatus();
  HomePtr& home = batch.arrival.home;
  const uint32_t known = home->sensor_places.size();
  std::vector<uint32_t> places;
  // Another batch may have added some meanwhile.
  const auto add = [&](v1::Resident& resident) {
    for (const std::string_view name : batch.new_sensors) {
      const auto& sensors = resident.sensors();
      const auto found = std::ranges::find(sensors, name, &v1::Sensor::name);
      places.push_back(found - sensors.begin());
      if (found != sensors.end()) continue;
      v1::Sensor& sensor = *resident.add_sensors();
      sensor.set_name(std::string(name));
      CompleteSensor(sensor);
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(home, backend_.residents.Update(home->resident.id(), add));
  for (StoredEvent& event : batch.arrival.events) {
    if (event.sensor() < known || event.sensor() == StoredEvent::kHub) continue;
    event = {event.millis(), places[event.sensor() - known], event.value(),
             event.battery_percent()};
  }
  return absl::OkStatus();
}

absl::Status Ingest::StartMonitoring(const Home& home) const {
  const auto start = [&](v1::Resident& resident) {
    if (resident.monitoring() == v1::MONITORING_NOT_STARTED) {
      resident.set_monitoring(v1::MONITORING_ON);
      *resident.mutable_monitoring_start_time() = ToProto(backend_.clock.Now());
    }
    return absl::OkStatus();
  };
  return backend_.residents.Update(home.resident.id(), start).status();
}

absl::StatusOr<Reply> Ingest::Write(const Caller& caller, const v1::IngestEventsRequest& request) {
  const int count = CountEvents(request);
  const absl::Time now = backend_.clock.Now();
  BatchReader reader(caller, backend_.residents, now);
  absl::StatusOr<std::vector<HomeBatch>> batches = reader.Read(request);
  if (!batches.ok()) return Reject(reader.reason(), count, batches.status());
  const int64_t live_from = absl::ToUnixMillis(now - kLiveWithin);
  Written written{count};
  std::vector<HomePtr> gone_live;
  written.arrivals.reserve(batches->size());
  for (HomeBatch& batch : *batches) {
    RETURN_IF_ERROR(Reject("sensor", count, Register(batch)));
    if (!request.history() &&
        batch.arrival.home->resident.monitoring() == v1::MONITORING_NOT_STARTED &&
        std::ranges::any_of(batch.arrival.events,
                            [&](auto& e) { return e.millis() >= live_from; })) {
      gone_live.push_back(batch.arrival.home);
    }
    written.arrivals.push_back(std::move(batch.arrival));
  }
  const absl::Status appended = backend_.days.Append(written.arrivals);
  RETURN_IF_ERROR(
      Reject(absl::IsInvalidArgument(appended) ? "day_size" : "store", count, appended));
  for (const HomePtr& home : gone_live) RETURN_IF_ERROR(StartMonitoring(*home));
  return std::bind_front(&Ingest::Confirm, this, std::move(written));
}

absl::StatusOr<std::unique_ptr<google::protobuf::Message>> Ingest::Confirm(
    const Written& written, const absl::Status& synced) {
  RETURN_IF_ERROR(Reject("store", written.events, synced));
  auto response = std::make_unique<v1::IngestEventsResponse>();
  for (const Days::Arrival& arrival : written.arrivals) {
    if (!arrival.events.empty()) announce_(arrival);
    response->set_stored(response->stored() + arrival.events.size());
  }
  response->set_repeated(written.events - response->stored());
  stored_.Increment(response->stored());
  repeated_.Increment(response->repeated());
  return response;
}

}  // namespace hearth::server
