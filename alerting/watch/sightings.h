// What has lately been seen in one home.
#pragma once

#include <vector>

#include "alerting/watch/sensor_track.h"

namespace hearth::alerting {

// No night is longer, even with an early bed and a late morning.
inline constexpr absl::Duration kLongestNight = absl::Hours(16);

// "Movement" is any activation that is not chatter.
struct Sightings {
  // `events_from` is the time from which every event will be observed.
  Sightings(const Home& home, absl::Time events_from);

  void Observe(const Event& event);
  // Works out the last movements from `sensors`, after those were changed.
  void RecallMovement();

  // Whether an outside door was used at the last movement, or just before it.
  bool EndedAtDoor() const;
  // Whether a sensor in service has seen movement outside `place`.
  bool SeesOutside(Place place) const;
  const SensorTrack* LastSensor() const {
    return last_sensor < 0 ? nullptr : &sensors[last_sensor];
  }

  absl::Time events_from;
  std::vector<SensorTrack> sensors;  // In the order of Resident.sensors.

  // Any event of any source.
  absl::Time last_heard = absl::InfinitePast();
  // Heartbeats make a gap in the data this long an outage. Infinite in a home without them.
  absl::Duration offline_after = absl::InfiniteDuration();
  // When data began, or began again after an outage: the latest time, and the first since the last
  // movement.
  absl::Time resumed = absl::InfinitePast();
  absl::Time first_resumed = absl::InfinitePast();

  absl::Time last_movement = absl::InfinitePast();
  int last_sensor = -1;
  // The first movement after a stillness or a stay in one room that was longer than any night.
  absl::Time returned = absl::InfinitePast();
  // When the run of movement in the last sensor's place began.
  absl::Time entered = absl::InfinitePast();
  // When the part of that run without a long pause began.
  absl::Time stirring_since = absl::InfinitePast();
  // The same for the last sensor's room, and for pauses as long as a nap.
  absl::Time in_room_since = absl::InfinitePast();
  absl::Time last_outside_bedroom = absl::InfinitePast();
  absl::Time last_outside_bathroom = absl::InfinitePast();
  // An outside door opening or closing.
  absl::Time last_door = absl::InfinitePast();
  // Minutes with movement in about the hour up to the last movement.
  double busy_minutes = 1;
  // Counts the slots with movement outside the bedroom.
  int up_slots = 0;

 private:
  void Beat(const Event& event, Pulse& pulse);
  void Move(int sensor, absl::Time time);
  void NotePlace(const SensorTrack& track, absl::Time time);

  Pulse hub_pulse_;
  // The source with the quickest pulse, which `offline_after` follows.
  int lifeline_ = -1;
  absl::Time lifeline_beat_ = absl::InfinitePast();
};

}  // namespace hearth::alerting
