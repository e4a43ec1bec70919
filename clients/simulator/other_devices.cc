#include "clients/simulator/other_devices.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "clients/simulator/dice.h"

namespace hearth::clients {
namespace {

constexpr absl::Duration kThermometerPace = absl::Minutes(30);
constexpr double kKettleWatts = 2200;
constexpr double kCookerWatts = 1800;
constexpr double kHeaterWatts = 1500;

SimulatedEvent ReadingAt(absl::Time time, SimulatedSensor sensor, double number) {
  return {.time = time, .sensor = sensor, .value = v1::EVENT_VALUE_READING, .number = number};
}

void MeterAppliances(const SimulatedResident& resident, std::vector<SimulatedEvent>& events) {
  const absl::Time left_on = resident.StartOf(Change::kCookerLeftOn);
  std::erase_if(events, [&](const SimulatedEvent& event) {
    return event.sensor == kCooker && event.time >= left_on;
  });
  for (SimulatedEvent& event : events) {
    const bool is_on = event.value == v1::EVENT_VALUE_ACTIVE;
    if (event.sensor == kKettle) event = ReadingAt(event.time, kKettlePlug, is_on * kKettleWatts);
    if (event.sensor == kCooker) event = ReadingAt(event.time, kCookerPlug, is_on * kCookerWatts);
  }
  events.push_back(ReadingAt(left_on, kCookerPlug, kCookerWatts));
}

// The lounge is warmest in the late afternoon. Once the heating has failed, it cools towards 10 °C.
void AddHeating(const SimulatedResident& resident, SimulatedSpan span,
                std::vector<SimulatedEvent>& events) {
  const absl::Time fails = resident.StartOf(Change::kColdHome);
  const int64_t first = (span.from - absl::UnixEpoch()) / kThermometerPace - 1;
  for (int64_t step = first; absl::UnixEpoch() + step * kThermometerPace < span.to; ++step) {
    Dice dice{resident.seed, static_cast<uint64_t>(resident.number), kThermometer,
              static_cast<uint64_t>(step)};
    const absl::Time time =
        absl::UnixEpoch() + step * kThermometerPace + absl::Seconds(dice.Below(60));
    const absl::CivilSecond local = resident.zone.At(time).cs;
    const double hour = local.hour() + local.minute() / 60.0;
    double degrees = dice.Around(19.5 + 1.5 * std::cos((hour - 17) * std::numbers::pi / 12), 0.1);
    if (time >= fails) {
      degrees = 10 + (degrees - 10) * std::exp(-absl::ToDoubleHours(time - fails) / 18);
    } else if (dice.Chance(0.4)) {
      // Its thermostat goes on by night, and in an empty home.
      const absl::Time on = time + absl::Minutes(1 + dice.Below(12));
      events.push_back(ReadingAt(on, kHeaterPlug, kHeaterWatts));
      events.push_back(ReadingAt(on + absl::Minutes(5 + dice.Below(10)), kHeaterPlug, 0));
    }
    events.push_back(ReadingAt(time, kThermometer, std::round(10 * degrees) / 10));
  }
}

}  // namespace

void AddOtherDevices(const SimulatedResident& resident, SimulatedSpan span,
                     std::vector<SimulatedEvent>& events) {
  MeterAppliances(resident, events);
  AddHeating(resident, span, events);
  events.push_back({resident.StartOf(Change::kPendant), kPendant, v1::EVENT_VALUE_ACTIVE});
  const absl::Time smoke = resident.StartOf(Change::kSmoke);
  events.push_back({smoke, kSmokeAlarm, v1::EVENT_VALUE_ACTIVE});
  events.push_back({smoke + absl::Minutes(3), kSmokeAlarm, v1::EVENT_VALUE_INACTIVE});
}

}  // namespace hearth::clients
