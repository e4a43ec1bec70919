#include "server/engine/ingest/ingest.h"

#include <algorithm>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/monitoring.h"
#include "home/devices/sensor_list.h"
#include "server/engine/ingest/batch_reader.h"
#include "server/engine/metrics/metrics.h"

namespace hearth::server {
namespace {

// An event this recent shows that the home is connected.
constexpr absl::Duration kLiveWithin = absl::Hours(1);
// Events that are older than this on arrival say too little of when the hub was last heard.
constexpr absl::Duration kLateAfter = absl::Minutes(15);

// Just after a jump of the server's clock, by either of its two times.
bool GoesLive(const Arrival& arrival, const ClockReading& clock) {
  const absl::Time now =
      clock.IsBelieved() ? clock.now : std::min(clock.now, clock.now - clock.jump);
  return arrival.home->resident.monitoring() == v1::MONITORING_NOT_STARTED &&
         std::ranges::any_of(arrival.events,
                             [from = absl::ToUnixMillis(now - kLiveWithin)](StoredEvent event) {
                               return event.millis() >= from;
                             });
}

bool ChangesSensors(const HomeBatch& batch) {
  return !batch.new_sensors.empty() || !batch.described.empty();
}

// The label, in the metrics, of a failure to write events.
const char* ReasonOfWrite(const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? "day_size" : "store";
}

}  // namespace

Ingest::Ingest(ClockJumps& clock, const Residents& residents, const ImportLog& imports,
               HomeWriter& writer, AlertDesk& desk, StatusBoard& board, SafetyRounds& rounds,
               prometheus::Registry& metrics)
    : clock_(clock),
      residents_(residents),
      imports_(imports),
      writer_(writer),
      desk_(desk),
      board_(board),
      rounds_(rounds),
      hub_clocks_(writer, desk, board, rounds),
      stored_(Counters(metrics, "hearth_events_stored_total", "New events stored.").Add({})),
      repeated_(
          Counters(metrics, "hearth_events_repeated_total", "Events that were stored already.")
              .Add({})) {
  auto& rejected = Counters(metrics, "hearth_events_rejected_total",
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

absl::Status Ingest::SettleTimes(const v1::Token& caller, const v1::IngestEventsRequest& request,
                                 const ClockReading& clock, const BatchReader& reader,
                                 std::span<HomeBatch> batches) {
  if (request.history()) return reader.CheckTimes(batches);
  HubClocks::Sending sending = {caller.name(), clock};
  if (request.has_send_time()) {
    sending.stated_time = FromProto(request.send_time());
    if (sending.stated_time < absl::UnixEpoch() ||
        sending.stated_time > absl::FromUnixMillis(StoredEvent::kLatestMillis)) {
      return absl::InvalidArgumentError("send_time is not from 1970 to 2109");
    }
  }
  absl::Status status;
  for (HomeBatch& batch : batches) {
    if (request.server_timed() || batch.arrival.events.empty()) continue;
    status.Update(hub_clocks_.Correct(sending, batch.arrival));
  }
  RETURN_IF_ERROR(status);
  status = reader.CheckTimes(batches);
  if (status.ok() || clock.jump >= absl::ZeroDuration()) return status;
  return absl::UnavailableError(
      "the server's clock has just been set back, and is behind these events; send them again");
}

absl::Status Ingest::Register(HomeBatch& batch) const {
  if (!ChangesSensors(batch)) return absl::OkStatus();
  HomePtr& home = batch.arrival.home;
  const uint32_t known = home->sensor_places.size();
  std::vector<uint32_t> places;
  // Another batch may have added some meanwhile.
  const auto add = [&](v1::Resident& resident) {
    for (const std::string_view name : batch.new_sensors) {
      places.push_back(RegisterSensor(name, {}, resident));
    }
    for (const v1::DescribedSensor* sensor : batch.described) {
      RegisterSensor(sensor->name(), sensor->device(), resident);
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(home, writer_.Edit(home->resident.id(), add));
  for (StoredEvent& event : batch.arrival.events) {
    if (event.sensor() < known || event.sensor() == StoredEvent::kHub) continue;
    event.set_sensor(places[event.sensor() - known]);
  }
  return absl::OkStatus();
}

absl::Status Ingest::StartMonitoring(const Home& home) const {
  const auto start = [&](v1::Resident& resident) {
    if (resident.monitoring() == v1::MONITORING_NOT_STARTED) {
      SetMonitoring(v1::MONITORING_ON, clock_.Read().now, resident);
    }
    return absl::OkStatus();
  };
  return writer_.Edit(home.resident.id(), start).status();
}

absl::Status Ingest::StageImport(const v1::Token& caller, const v1::ImportLabel& label,
                                 absl::Time now, std::vector<Arrival> sent,
                                 std::span<const Arrival> added, Batch& batch) const {
  for (size_t i = 0; i < sent.size(); ++i) {
    v1::Import import;
    import.set_id(label.id());
    import.set_resident(sent[i].home->resident.id());
    import.set_name(label.name());
    import.set_author(caller.name());
    *import.mutable_time() = ToProto(now);
    RETURN_IF_ERROR(
        imports_.Stage(std::move(import), std::move(sent[i].events), added[i].events, batch));
  }
  return absl::OkStatus();
}

absl::StatusOr<Arrival> Ingest::Undo(const std::string& resident, const std::string& import_id) {
  const auto hold = residents_.Hold();
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  const auto choose = [&](Batch& batch) { return imports_.StageUndo(resident, import_id, batch); };
  ASSIGN_OR_RETURN(Arrival removed, writer_.Remove(home, choose));
  if (removed.events.empty()) return removed;
  rounds_.NoteChange(removed);
  RETURN_IF_ERROR(board_.Load(resident));
  return removed;
}

absl::StatusOr<Ingest::AfterSync> Ingest::Write(const v1::Token& caller,
                                                const v1::IngestEventsRequest& request) {
  // Check every event, and sort them by resident.
  const int count = CountEvents(request);
  RETURN_IF_ERROR(Reject("value", count, CheckImportLabel(request)));
  const ClockReading clock = clock_.Read();
  BatchReader reader(caller, residents_, clock.now);
  absl::StatusOr<std::vector<HomeBatch>> batches = reader.Read(request);
  if (!batches.ok()) return Reject(reader.reason(), count, batches.status());

  // Correct the times of a hub whose clock is wrong, and refuse those that are still impossible.
  RETURN_IF_ERROR(Reject("time", count, SettleTimes(caller, request, clock, reader, *batches)));

  // A batch that will be refused must leave no sensor behind.
  if (std::ranges::any_of(*batches, ChangesSensors)) {
    for (const HomeBatch& batch : *batches) {
      const absl::Status fits = writer_.CheckLimits(batch.arrival);
      RETURN_IF_ERROR(Reject(ReasonOfWrite(fits), count, fits));
    }
  }

  // Add the sensors that are new to their homes, and what hubs newly say of them.
  std::vector<Arrival> arrivals;
  std::vector<HomePtr> gone_live;
  arrivals.reserve(batches->size());
  for (HomeBatch& batch : *batches) {
    RETURN_IF_ERROR(Reject("sensor", count, Register(batch)));
    if (!request.history() && GoesLive(batch.arrival, clock))
      gone_live.push_back(batch.arrival.home);
    arrivals.push_back(std::move(batch.arrival));
  }

  // Write the new events, with the deletion of what they outdate, and the alerts of any alarms
  // among them. It is one write, so a crash cannot lose an alarm, nor a repeat double it.
  std::vector<Arrival> imported = request.has_import_label() ? arrivals : std::vector<Arrival>();
  const Timing timing = request.has_send_time() ? Timing::kChecked : Timing::kMayBeSlow;
  const absl::Status appended = writer_.Append(arrivals, [&](Batch& batch) {
    RETURN_IF_ERROR(StageImport(caller, request.import_label(), clock.now, std::move(imported),
                                arrivals, batch));
    return desk_.SoundAlarms(
        request.history() ? std::vector<Soundings>() : LiveSoundings(arrivals, clock.now, timing),
        batch);
  });
  RETURN_IF_ERROR(Reject(ReasonOfWrite(appended), count, appended));
  if (!request.history() && !request.server_timed()) {
    for (const Arrival& arrival : arrivals)
      hub_clocks_.NoteStored(caller.name(), arrival, clock.now);
  }
  for (const HomePtr& home : gone_live) RETURN_IF_ERROR(StartMonitoring(*home));

  // Once they are on disk, tell triage and the checks, and then the sender.
  return [this, count, clock, is_live = !request.history(), is_stamped = request.server_timed(),
          arrivals = std::move(arrivals)](const absl::Status& synced) -> AfterSync::result_type {
    RETURN_IF_ERROR(Reject("store", count, synced));
    auto response = std::make_unique<v1::IngestEventsResponse>();
    for (const Arrival& arrival : arrivals) {
      if (arrival.events.empty()) continue;
      board_.NoteEvents(arrival);
      rounds_.NoteEvents(arrival);
      if (is_stamped) clock_.NoteStamped(arrival, clock);
      if (is_live && clock.IsBelieved() && clock.now - arrival.events.back().time() > kLateAfter) {
        rounds_.NoteHeard(arrival.home->resident.id(), clock.now);
      }
      response->set_stored(response->stored() + static_cast<int>(arrival.events.size()));
    }
    response->set_repeated(count - response->stored());
    stored_.Increment(response->stored());
    repeated_.Increment(response->repeated());
    return response;
  };
}

}  // namespace hearth::server
