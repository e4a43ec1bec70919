#include "server/engine/alerts/soundings.h"

#include <algorithm>

#include "alerting/alarms/alarms.h"
#include "base/status_macros.h"
#include "home/devices/roles.h"

namespace hearth::server {
namespace {

// Every live event comes through here, so most are turned away before they are unpacked.
bool IsSoundingEvent(const Home& home, StoredEvent event) {
  const int sensor = static_cast<int>(event.sensor());
  return sensor < home.resident.sensors_size() && IsAlarm(home.resident.sensors(sensor)) &&
         alerting::IsSounding(home, event.ForDetectors());
}

// The end of a batch may be the present, whatever its times say. Were all of a batch told, a hub
// that sends its past without saying so would sound every old alarm.
constexpr absl::Duration kEndOfBatch = absl::Hours(1);

bool IsTold(const Arrival& arrival, StoredEvent sounding, absl::Time now, Timing timing) {
  const absl::Time from = alerting::AlarmsToldFrom(arrival.home->resident, now);
  return sounding.time() >= from || (timing == Timing::kMayBeSlow && from <= now &&
                                     sounding.time() >= arrival.events.back().time() - kEndOfBatch);
}

}  // namespace

bool HasSounding(const Arrival& arrival) {
  return std::ranges::any_of(
      arrival.events, [&](StoredEvent event) { return IsSoundingEvent(*arrival.home, event); });
}

std::vector<Soundings> LiveSoundings(std::span<const Arrival> arrivals, absl::Time now,
                                     Timing timing) {
  std::vector<Soundings> soundings;
  for (const Arrival& arrival : arrivals) {
    std::vector<Event> events;
    for (const StoredEvent event : arrival.events) {
      if (IsSoundingEvent(*arrival.home, event) && IsTold(arrival, event, now, timing)) {
        events.push_back(event.ForDetectors());
      }
    }
    if (!events.empty()) soundings.push_back({arrival.home, std::move(events)});
  }
  return soundings;
}

std::vector<StoredEvent> UntoldSoundings(const Arrival& arrival, absl::Time now) {
  std::vector<StoredEvent> untold;
  for (const StoredEvent event : arrival.events) {
    if (IsSoundingEvent(*arrival.home, event) && !IsTold(arrival, event, now, Timing::kMayBeSlow)) {
      untold.push_back(event);
    }
  }
  return untold;
}

absl::StatusOr<std::vector<Soundings>> StoredSoundings(std::span<const HomePtr> homes,
                                                       const EventLog& events, absl::Time until) {
  std::vector<Soundings> soundings;
  for (const HomePtr& home : homes) {
    if (std::ranges::none_of(home->resident.sensors(), IsAlarm)) continue;
    const auto collect = [&](std::span<const StoredEvent> some) {
      for (const StoredEvent event : some) {
        if (IsSoundingEvent(*home, event)) soundings.push_back({home, {event.ForDetectors()}});
      }
      return true;
    };
    RETURN_IF_ERROR(events.Visit(home->resident.id(), absl::UnixEpoch(),
                                 until + absl::Nanoseconds(1), collect));
  }
  std::ranges::stable_sort(soundings, {}, [](const Soundings& one) { return one.events[0].time; });
  return soundings;
}

}  // namespace hearth::server
