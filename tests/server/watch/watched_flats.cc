#include "tests/server/watch/watched_flats.h"

#include <algorithm>

#include "server/derived/home_writer.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {

using hearth::testing::Must;

std::vector<v1::Alert> AlertLog::OfKind(std::string_view kind) const {
  std::vector<v1::Alert> alerts = alerts_;
  std::erase_if(alerts, [&](const v1::Alert& alert) { return alert.kind() != kind; });
  return alerts;
}

std::vector<std::string> AlertLog::Kinds() const {
  std::vector<std::string> kinds;
  for (const v1::Alert& alert : alerts_) kinds.push_back(alert.kind());
  return kinds;
}

std::vector<v1::Alert> AlertLog::ongoing() const {
  std::vector<v1::Alert> alerts = alerts_;
  std::erase_if(alerts, [](const v1::Alert& alert) { return alert.has_ended_at(); });
  return alerts;
}

WatchedFlats::WatchedFlats(const std::vector<Flat>& flats, absl::Time start)
    : server_(At(365, 0)), next_step_(start) {
  for (const Flat& flat : flats) {
    const v1::Resident& given = flat.home.resident;
    server_.AddResident(ids_.emplace_back(given.id()), flat.home.zone.name());
    Edit(size() - 1, [&](v1::Resident& resident) {
      resident.set_monitoring(v1::MONITORING_ON);
      *resident.mutable_monitoring_start_time() = ToProto(start);
      resident.MergeFrom(given);
    });
    Send(flat);
  }
  server_.clock().Set(start);
  server_.Restart();
}

void WatchedFlats::Send(const Flat& flat) {
  const v1::Resident& given = flat.home.resident;
  v1::IngestEventsRequest request;
  request.set_resident(given.id());
  request.set_history(true);
  for (const Event& event : flat.events) {
    v1::Event& added = *request.add_events();
    if (event.sensor != Event::kHub) added.set_sensor(given.sensors(event.sensor).name());
    *added.mutable_time() = ToProto(event.time);
    added.set_value(static_cast<v1::EventValue>(static_cast<int>(event.value) + 1));
    if (event.battery_percent >= 0) added.set_battery_percent(event.battery_percent);
    if (event.value == Value::kReading) added.set_number(event.number);
  }
  Must(server_.client().Call<v1::IngestEventsResponse>(request));
}

void WatchedFlats::RunUntil(absl::Time end) {
  for (; next_step_ <= end; next_step_ += absl::Minutes(5)) {
    server_.clock().Set(next_step_);
    Must(server_.server().Step());
  }
}

void WatchedFlats::Edit(int flat, const std::function<void(v1::Resident&)>& edit) {
  Must(server_.server().writer().Edit(ids_.at(flat), [&](v1::Resident& resident) {
    edit(resident);
    return absl::OkStatus();
  }));
  // The monitor waits a moment after it has noticed an edit.
  if (server_.now() < next_step_) Must(server_.server().Step());
}

AlertLog WatchedFlats::About(const std::string& resident) const {
  std::vector<v1::Alert> alerts = server_.Alerts();
  std::erase_if(alerts, [&](const v1::Alert& alert) {
    return alert.resident() != resident || alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR;
  });
  return AlertLog(std::move(alerts));
}

}  // namespace hearth::alerting
