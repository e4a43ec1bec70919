#include "alerting/watch/sightings.h"

#include <algorithm>
#include <cmath>

#include "home/interpreter/slots.h"

namespace hearth::alerting {
namespace {

// Two heartbeats may be lost, and a hub may restart or update itself.
constexpr int kMissedBeats = 3;
constexpr absl::Duration kShortestHubOutage = absl::Minutes(30);
// Without a known pulse, a gap is taken for an outage when a heartbeat ends it and it is longer
// than this, or when it is longer than any night.
constexpr absl::Duration kOutageBeforeHeartbeat = absl::Hours(3);
// Time to lock up, or for a sensor near the door to fire after it.
constexpr absl::Duration kDoorWindow = absl::Minutes(5);
constexpr absl::Duration kPauseInStirring = absl::Minutes(30);
constexpr absl::Duration kPauseInRoom = absl::Hours(3);
constexpr double kBusyMemorySeconds = 3600;

}  // namespace

Sightings::Sightings(const Home& home, absl::Time events_from) : events_from(events_from) {
  sensors.reserve(home.resident.sensors_size());
  for (const v1::Sensor& sensor : home.resident.sensors()) sensors.emplace_back(sensor);
}

void Sightings::Observe(const Event& event) {
  const absl::Duration unheard = event.time - last_heard;
  const bool pulseless = offline_after == absl::InfiniteDuration();
  if (unheard >= (!pulseless                         ? offline_after
                  : event.value == Value::kHeartbeat ? kOutageBeforeHeartbeat
                                                     : kLongestNight)) {
    resumed = event.time;
    if (first_resumed <= last_movement) first_resumed = event.time;
    if (!pulseless) hub_pulse_.Interrupt();
  } else if (!pulseless && event.time - lifeline_beat_ > offline_after) {
    // The home is heard, but that pulse has stopped.
    offline_after = absl::InfiniteDuration();
  }
  if (resumed == event.time) lifeline_beat_ = event.time;
  last_heard = std::max(last_heard, event.time);
  if (event.sensor == Event::kHub) return Beat(event, hub_pulse_);

  // A sensor that was added after the watch was made has no known room yet.
  while (event.sensor >= sensors.size()) sensors.emplace_back(v1::Sensor::default_instance());
  SensorTrack& track = sensors[event.sensor];
  track.last_heard = event.time;
  if (event.battery_percent != Event::kNoBattery)
    track.battery_percent = static_cast<uint8_t>(event.battery_percent);
  if (event.value == Value::kHeartbeat) return Beat(event, track.pulse);
  if (event.value == Value::kInactive) {
    if (track.outside_door && track.on && !track.run.chatter) last_door = event.time;
    return track.End(event.time);
  }

  const bool was_chatter = track.run.chatter;
  track.Activate(event.time, events_from);
  if (!track.run.chatter) {
    if (track.SeesResident()) Move(event.sensor, event.time);
  } else if (!was_chatter) {
    RecallMovement();
  }
  track.up_slots = up_slots;
}

void Sightings::Beat(const Event& event, Pulse& pulse) {
  pulse.Beat(event.time);
  const absl::Duration limit = std::max(kShortestHubOutage, kMissedBeats * pulse.interval());
  if (event.sensor != lifeline_ && limit >= offline_after) return;
  lifeline_ = event.sensor;
  lifeline_beat_ = event.time;
  offline_after = limit;
}

void Sightings::Move(int sensor, absl::Time time) {
  const SensorTrack& track = sensors[sensor];
  const int64_t second = absl::ToUnixSeconds(time);
  const int64_t second_before = last_sensor < 0 ? 0 : absl::ToUnixSeconds(last_movement);
  // Counts minutes, not activations, since sensors differ in how often they can fire.
  busy_minutes *= std::exp(-static_cast<double>(second - second_before) / kBusyMemorySeconds);
  if (second / 60 != second_before / 60) ++busy_minutes;
  constexpr int kSlotSeconds = 60 * kMinutesPerSlot;
  if (track.place != Place::kBedroom &&
      second / kSlotSeconds != absl::ToUnixSeconds(last_outside_bedroom) / kSlotSeconds) {
    ++up_slots;
  }
  if (time - last_movement > kLongestNight) returned = time;
  if (last_movement < std::max(resumed, returned) || sensors[last_sensor].place != track.place) {
    entered = time;
  }
  if (entered == time || time - last_movement > kPauseInStirring) stirring_since = time;
  if (entered == time || time - last_movement > kPauseInRoom || track.outside_door ||
      (sensor != last_sensor && sensors[last_sensor].sensor->room() != track.sensor->room())) {
    if (last_sensor >= 0 && last_movement - in_room_since > kLongestNight) returned = time;
    in_room_since = time;
  }
  last_movement = time;
  last_sensor = sensor;
  NotePlace(track, time);
}

void Sightings::NotePlace(const SensorTrack& track, absl::Time time) {
  if (track.place != Place::kBedroom) last_outside_bedroom = std::max(last_outside_bedroom, time);
  if (track.place != Place::kBathroom)
    last_outside_bathroom = std::max(last_outside_bathroom, time);
  if (track.outside_door) last_door = std::max(last_door, time);
}

void Sightings::RecallMovement() {
  last_movement = last_outside_bedroom = last_outside_bathroom = last_door = absl::InfinitePast();
  last_sensor = -1;
  for (size_t i = 0; i < sensors.size(); ++i) {
    if (!sensors[i].SeesResident()) continue;
    NotePlace(sensors[i], sensors[i].last_movement);
    if (sensors[i].last_movement <= last_movement) continue;
    last_movement = sensors[i].last_movement;
    last_sensor = static_cast<int>(i);
  }
  entered = stirring_since = in_room_since = last_movement;
}

bool Sightings::EndedAtDoor() const {
  return last_sensor >= 0 && last_door >= last_movement - kDoorWindow;
}

bool Sightings::SeesOutside(Place place) const {
  return std::ranges::any_of(sensors, [&](const SensorTrack& track) {
    return track.place != place && track.SeesResident() && !track.outside_door &&
           !track.sensor->retired() && track.last_movement > absl::InfinitePast();
  });
}

}  // namespace hearth::alerting
