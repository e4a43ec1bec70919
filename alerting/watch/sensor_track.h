// What has lately been heard from one sensor, and whether it can be believed.
#pragma once

#include <cstdint>

#include "home/devices/home.h"

namespace hearth::alerting {

// The rhythm of one source's heartbeats.
class Pulse {
 public:
  void Beat(absl::Time time);
  // Leaves out the gap before the next beat, which was an outage.
  void Interrupt() { last_ = absl::InfinitePast(); }

  // The longest usual gap. Infinite until there have been a few beats.
  absl::Duration interval() const { return interval_; }
  absl::Time last() const { return last_; }

 private:
  absl::Time last_ = absl::InfinitePast();
  int gaps_ = 0;
  absl::Duration longest_;
  absl::Duration second_longest_;
  absl::Duration interval_ = absl::InfiniteDuration();
};

// The rooms that the checks treat specially.
enum class Place : uint8_t { kOther, kBedroom, kBathroom, kLounge, kGarden };

// Activations that follow one another closely or like clockwork.
struct ActivationRun {
  absl::Time start = absl::InfinitePast();
  absl::Duration last_gap;
  int activations = 0;
  // It has gone on for longer than any person keeps moving.
  bool chatter = false;
};

struct SensorTrack {
  explicit SensorTrack(const v1::Sensor& sensor);

  // A run that began before `known_from` may have begun long before.
  void Activate(absl::Time time, absl::Time known_from);
  void End(absl::Time time);

  // Outdoors it may have been a fox or a caller.
  bool SeesResident() const { return place != Place::kGarden || outside_door; }
  bool IsChattering(absl::Time now) const;
  // Whether it is one that reports ends, and has not reported the end of its last activation.
  bool IsOn() const { return on && unended_bursts <= kMostUnendedBursts; }
  // Whether what was on at `time` has ended. An end that arrived late may be from before `time`.
  bool HasEndedSince(absl::Time time) const {
    return last_end >= time ||
           (!on && last_end > last_activation && last_activation > absl::InfinitePast());
  }

  // One end may be lost on the radio. After that, the sensor is taken not to report them.
  static constexpr int kMostUnendedBursts = 2;

  const v1::Sensor* sensor;  // Belongs to the Home.
  Place place;
  bool outside_door;
  bool on = false;
  int unended_bursts = kMostUnendedBursts + 1;
  int battery_percent = Event::kNoBattery;

  absl::Time last_heard = absl::InfinitePast();
  absl::Time last_activation = absl::InfinitePast();
  // The last activation that is believed to be a person's.
  absl::Time last_movement = absl::InfinitePast();
  absl::Time last_end = absl::InfinitePast();
  // Sightings::up_slots at the last activation.
  int up_slots = 0;
  Pulse pulse;
  ActivationRun run;
};

}  // namespace hearth::alerting
