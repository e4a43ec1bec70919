#include "tests/server/watch/simulated_flat.h"

#include <algorithm>
#include <random>

#include "home/devices/placement.h"

namespace hearth::alerting {
namespace {

absl::TimeZone FlatZone() {
  static const absl::TimeZone zone = *LoadZone("Europe/London");
  return zone;
}

}  // namespace

absl::Time At(int day, int hour, int minute) {
  return absl::FromCivil(absl::CivilMinute(2027, 3, 1 + day, hour, minute), FlatZone());
}

Flat::Flat(int days, int seed) : home{.zone = FlatZone()} {
  home.resident.set_id("simulated-" + std::to_string(seed));
  for (const char* name : {"Bedroom", "Bathroom", "Kitchen", "Fridge", "Lounge", "Front Door"}) {
    v1::Sensor& sensor = *home.resident.add_sensors();
    sensor.set_name(name);
    CompleteSensor(sensor);
  }
  std::mt19937 random(seed);
  const auto up_to = [&](int minutes) { return absl::Seconds(random() % (60 * minutes)); };
  for (int day = 0; day < days; ++day) {
    for (absl::Time time = At(day, 7) + up_to(30); time < At(day, 22); time += up_to(40)) {
      for (const uint16_t sensor : {kBath, kKitchen, kFridge, kSofa}) Add(time += up_to(3), sensor);
    }
    Add(At(day, 22, 30), kBed);
    const absl::Time woke = At(day + 1, 2) + up_to(120);
    Add(woke, kBath);
    Add(woke + absl::Minutes(4), kBed);
  }
}

void Flat::Add(absl::Time time, uint16_t sensor, Value value) {
  events.push_back({time, sensor, value});
}

void Flat::Walk(absl::Time time) {
  for (const uint16_t sensor : {kBath, kKitchen, kSofa}) Add(time += absl::Seconds(10), sensor);
}

void Flat::Repeat(absl::Time from, absl::Time to, absl::Duration every, uint16_t sensor,
                  Value value) {
  for (; from < to; from += every) Add(from, sensor, value);
}

void Flat::Erase(absl::Time from, absl::Time to) {
  std::erase_if(events, [&](const Event& event) { return from <= event.time && event.time < to; });
}

void Flat::EraseSensor(uint16_t sensor, absl::Time from, absl::Time to) {
  std::erase_if(events, [&](const Event& event) {
    return event.sensor == sensor && from <= event.time && event.time < to;
  });
}

void Flat::ReportEnds() {
  for (const Event& event : std::vector(events)) {
    Add(event.time + absl::Seconds(10), event.sensor, Value::kInactive);
  }
}

v1::LifeEvent& Flat::Record(v1::LifeEventKind kind, absl::Time start) {
  v1::LifeEvent& event = *home.resident.add_life_events();
  event.set_kind(kind);
  *event.mutable_start_time() = ToProto(start);
  return event;
}

v1::SafetySetting& Flat::Setting(const std::string& kind) {
  v1::SafetySetting& setting = *home.resident.mutable_alert_settings()->add_safety();
  setting.set_kind(kind);
  return setting;
}

AlertLog Flat::RunUntil(absl::Time end) const {
  WatchedFlats steady = Alone();
  steady.RunUntil(end);
  WatchedFlats restarted = Alone();
  // Ever more often towards the end, where a test's story is.
  for (absl::Duration left = (end - At(0, 7)) / 2; left > absl::Minutes(40); left *= 0.45) {
    restarted.RunUntil(end - left);
    restarted.server().Restart();
  }
  restarted.RunUntil(end);
  const auto text = [](const WatchedFlats& flats) {
    const AlertLog alerts = flats.AlertsOf(0);
    std::string all;
    for (const v1::Alert& alert : alerts.All()) all += alert.DebugString();
    return all;
  };
  EXPECT_EQ(text(restarted), text(steady));
  EXPECT_THAT(steady.FleetAlerts().Kinds(), ::testing::IsEmpty());
  return steady.AlertsOf(0);
}

int TimesWorsened(const v1::Alert& alert) {
  return static_cast<int>(
      std::ranges::count(alert.history(), v1::ALERT_ENTRY_KIND_WORSENED, &v1::AlertEntry::kind));
}

}  // namespace hearth::alerting
