#include "server/events/ingest.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "proto/times.h"
#include "server/api/text.h"
#include "server/residents/sensor_names.h"
#include "server/residents/validation.h"
#include "server/runtime/metrics.h"

namespace hearth::server {
namespace {

constexpr int kMostEventsInBatch = 50'000;
// 1990. Anything earlier comes from a clock that was never set.
constexpr int64_t kEarliestUnixSecond = 631'152'000;
// Hubs' clocks drift, but an event from further ahead would hide a silence.
constexpr absl::Duration kMostAhead = absl::Minutes(10);
// An event this recent shows that the home is connected.
constexpr absl::Duration kLiveWithin = absl::Hours(1);

absl::Status CheckEventTime(const v1::Event& event, int64_t latest_second) {
  const google::protobuf::Timestamp& time = event.time();
  if (!event.has_time()) return absl::InvalidArgumentError("it has no time");
  if (time.seconds() >= kEarliestUnixSecond && time.seconds() <= latest_second &&
      time.nanos() >= 0 && time.nanos() < 1'000'000'000) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(fmt::format(
      "its time, {}, is impossible: times run from 1990 to 10 minutes ahead of the server's clock",
      absl::FormatTime("%F %T UTC", FromProto(time), absl::UTCTimeZone())));
}

absl::Status CheckEventValue(const v1::Event& event) {
  if (!v1::EventValue_IsValid(event.value())) return absl::InvalidArgumentError("unknown value");
  if (event.sensor().empty() && event.value() != v1::EVENT_VALUE_HEARTBEAT) {
    return absl::InvalidArgumentError("it names no sensor, and is not a heartbeat of the hub");
  }
  if (event.battery_percent() < 0 || event.battery_percent() > 100) {
    return absl::InvalidArgumentError("battery_percent is not from 0 to 100");
  }
  return absl::OkStatus();
}

alerting::Event ToStored(const v1::Event& event, uint16_t sensor) {
  return {absl::FromUnixMillis(event.time().seconds() * 1000 + event.time().nanos() / 1'000'000),
          sensor,
          event.value() == v1::EVENT_VALUE_INACTIVE    ? alerting::Value::kInactive
          : event.value() == v1::EVENT_VALUE_HEARTBEAT ? alerting::Value::kHeartbeat
                                                       : alerting::Value::kActive,
          event.has_battery_percent() ? static_cast<int8_t>(event.battery_percent())
                                      : alerting::Event::kNoBattery};
}

// The sensor's place in the list, or the list's size.
int PlaceOfSensor(const v1::Resident& resident, std::string_view name) {
  const auto& sensors = resident.sensors();
  return std::ranges::find(sensors, name, &v1::Sensor::name) - sensors.begin();
}

}  // namespace

// One resident's share of a batch. Until Register, Event::sensor is an index into `names`.
struct Ingest::HomeBatch {
  Days::Arrival arrival;
  std::vector<std::string_view> names;
  absl::flat_hash_map<std::string_view, uint16_t> numbers;
};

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
  for (const char* reason : {"batch_size", "resident", "time", "value", "sensor", "store"}) {
    rejected_[reason] = &rejected.Add({{"reason", reason}});
  }
}

absl::Status Ingest::Reject(const std::string& reason, int events, absl::Status why) const {
  if (!why.ok()) rejected_.at(reason)->Increment(events);
  return why;
}

absl::StatusOr<std::vector<Ingest::HomeBatch>> Ingest::Sort(
    const Caller& caller, const v1::IngestEventsRequest& request) const {
  const int count = request.events_size();
  if (count > kMostEventsInBatch) {
    return Reject("batch_size", count,
                  absl::InvalidArgumentError(fmt::format("the batch has {} events; the limit is {}",
                                                         count, kMostEventsInBatch)));
  }
  const std::string& usual = request.resident().empty() ? caller.resident() : request.resident();
  const int64_t latest_second = absl::ToUnixSeconds(backend_.clock.Now() + kMostAhead);
  std::vector<HomeBatch> batches;
  absl::flat_hash_map<std::string_view, size_t> places;
  for (int i = 0; i < count; ++i) {
    const v1::Event& event = request.events(i);
    const auto reject = [&](const char* reason, const absl::Status& why) {
      return Reject(reason, count,
                    {why.code(), fmt::format("event {} of the batch: {}; nothing was stored", i + 1,
                                             std::string(why.message()))});
    };
    const std::string& resident = event.resident().empty() ? usual : event.resident();
    const auto [place, is_first] = places.try_emplace(resident, batches.size());
    if (is_first) {
      if (caller.role() == v1::ROLE_DEVICE && resident != caller.resident()) {
        return reject("resident", absl::PermissionDeniedError("this token is for another home"));
      }
      const absl::StatusOr<HomePtr> home = backend_.residents.Find(resident);
      if (!home.ok()) return reject("resident", home.status());
      batches.push_back({{*home}});
    }
    if (const auto why = CheckEventTime(event, latest_second); !why.ok())
      return reject("time", why);
    if (const auto why = CheckEventValue(event); !why.ok()) return reject("value", why);

    HomeBatch& batch = batches[place->second];
    const auto [number, is_new] = batch.numbers.try_emplace(event.sensor(), batch.names.size());
    if (is_new) {
      batch.names.push_back(event.sensor());
      if (const auto why = CheckName("the sensor's name", event.sensor()); !why.ok()) {
        return reject("sensor", why);
      }
    }
    batch.arrival.events.push_back(ToStored(event, number->second));
  }
  return batches;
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
  std::vector<uint16_t> places;
  places.reserve(batch.names.size());
  for (const std::string_view name : batch.names) {
    places.push_back(name.empty() ? alerting::Event::kHub : PlaceOfSensor(home->resident, name));
  }
  for (alerting::Event& event : batch.arrival.events) event.sensor = places[event.sensor];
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
  const int count = request.events_size();
  ASSIGN_OR_RETURN(std::vector<HomeBatch> batches, Sort(caller, request));
  const absl::Time live_from = backend_.clock.Now() - kLiveWithin;
  std::vector<Days::Arrival> arrivals;
  std::vector<HomePtr> gone_live;
  for (HomeBatch& batch : batches) {
    RETURN_IF_ERROR(Reject("sensor", count, Register(batch)));
    if (!request.history() &&
        batch.arrival.home->resident.monitoring() == v1::MONITORING_NOT_STARTED &&
        std::ranges::any_of(batch.arrival.events, [&](auto& e) { return e.time >= live_from; })) {
      gone_live.push_back(batch.arrival.home);
    }
    arrivals.push_back(std::move(batch.arrival));
  }
  RETURN_IF_ERROR(Reject("store", count, backend_.days.Append(arrivals)));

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
