#include "clients/simulator/simulated_events.h"

#include <algorithm>

#include "clients/simulator/carers.h"
#include "clients/simulator/daily_life.h"
#include "clients/simulator/dice.h"
#include "clients/simulator/other_devices.h"

namespace hearth::clients {
namespace {

// Sensors on batteries report far less often than a hub on the mains.
constexpr absl::Duration kSimulatedHubBeat = absl::Minutes(10);
constexpr absl::Duration kSimulatedSensorBeat = absl::Hours(4);

void AddMovements(const SimulatedResident& resident, SimulatedSpan span,
                  std::vector<SimulatedEvent>& events) {
  const auto add = [&](const Trigger& trigger) {
    events.push_back({trigger.start, trigger.sensor, v1::EVENT_VALUE_ACTIVE});
    events.push_back({trigger.end, trigger.sensor, v1::EVENT_VALUE_INACTIVE});
  };
  const absl::Time leaves = resident.StartOf(Change::kAway);
  const absl::Time still = std::min(leaves, resident.StartOf(Change::kCollapse));
  const absl::Time in_bed = resident.StartOf(Change::kBedBound);

  absl::CivilDay day = absl::ToCivilDay(span.from, resident.zone);
  if (RisingTime(resident, day) > span.from) --day;
  for (; RisingTime(resident, day) < span.to; ++day) {
    absl::Time last_in_bed = absl::InfinitePast();
    for (Trigger trigger : LiveDay(resident, day)) {
      if (trigger.start >= still) break;
      if (IsLeftToCarers(resident, trigger.sensor)) continue;
      if (trigger.sensor == kBedSensor) {
        // Whoever collapses or takes to their bed in the night does not get out of it.
        trigger.end = std::min(trigger.end, leaves);
        if (trigger.end >= std::min(resident.StartOf(Change::kCollapse), in_bed)) {
          trigger.end = absl::InfiniteFuture();
        }
        if (trigger.start >= in_bed) continue;
      } else if (trigger.start >= in_bed) {
        // Someone awake in bed is noticed a few times an hour.
        if (trigger.start < last_in_bed + absl::Minutes(20)) continue;
        last_in_bed = trigger.start;
        trigger = {kBedroomMotion, trigger.start, trigger.start + absl::Seconds(5)};
      }
      add(trigger);
    }
  }
  for (day = absl::ToCivilDay(span.from, resident.zone);
       resident.HasCarers() && absl::FromCivil(day, resident.zone) < span.to; ++day) {
    for (const Trigger& trigger : CarersTriggers(resident, day)) add(trigger);
  }
  if (resident.Has(kBedSensor)) events.push_back({in_bed, kBedSensor, v1::EVENT_VALUE_ACTIVE});
  if (leaves < span.to) add({kFrontDoor, leaves + absl::Seconds(30), leaves + absl::Seconds(45)});
}

void AddHeartbeats(const SimulatedResident& resident, SimulatedSensor sensor, SimulatedSpan span,
                   std::vector<SimulatedEvent>& events) {
  Dice dice{resident.seed, static_cast<uint64_t>(resident.number), sensor};
  const absl::Duration period = sensor == kHubItself ? kSimulatedHubBeat : kSimulatedSensorBeat;
  const absl::Time first =
      absl::FromUnixMillis(dice.Below(static_cast<int>(absl::ToInt64Milliseconds(period))));
  const int battery = 55 + dice.Below(46);
  const absl::Time runs_low =
      sensor == kHallwayMotion ? resident.StartOf(Change::kLowBattery) : absl::InfiniteFuture();
  for (absl::Time time = first + absl::Ceil(span.from - first, period); time < span.to;
       time += period) {
    events.push_back({time, sensor, v1::EVENT_VALUE_HEARTBEAT});
    if (sensor != kHubItself) events.back().battery_percent = time < runs_low ? battery : 7;
  }
}

}  // namespace

std::vector<SimulatedEvent> SimulateEvents(const SimulatedResident& resident, SimulatedSpan span) {
  span.from = std::max(span.from, resident.installed);
  span.to = std::min(span.to, resident.StartOf(Change::kHubOffline));
  std::vector<SimulatedEvent> events;
  if (span.from >= span.to) return events;

  AddMovements(resident, span, events);
  if (resident.Has(kThermometer)) AddOtherDevices(resident, span, events);
  for (size_t i = 0; span.heartbeats && i < kSimulatedSensors.size(); ++i) {
    const auto sensor = static_cast<SimulatedSensor>(i);
    // A plug is on the mains.
    if (resident.Has(sensor) && kSimulatedSensors[i].kind != v1::SENSOR_KIND_APPLIANCE) {
      AddHeartbeats(resident, sensor, span, events);
    }
  }
  const absl::Time dies = resident.StartOf(Change::kDeadSensor);
  std::erase_if(events, [&](const SimulatedEvent& event) {
    return event.time < span.from || event.time >= span.to ||
           (event.sensor == kBathroomMotion && event.time >= dies);
  });
  // A merge sort, because the events are a few runs that are nearly in order.
  std::ranges::stable_sort(events, {}, &SimulatedEvent::time);
  return events;
}

}  // namespace hearth::clients
