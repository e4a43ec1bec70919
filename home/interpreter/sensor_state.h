// What has been heard from one sensor, and whether it can be believed.
#pragma once

#include <cstdint>

#include "home/devices/home.h"
#include "home/devices/witnesses.h"
#include "home/interpreter/appliance.h"
#include "home/interpreter/company.h"
#include "home/interpreter/contact.h"
#include "home/interpreter/self_firing.h"
#include "home/interpreter/thermometer.h"

namespace hearth {

// The rooms that mean something of their own.
enum class Place : uint8_t { kOther, kBedroom, kBathroom, kLounge, kPassage };

// How regularly a sensor fires, over the last eight weeks of days on which the resident was about.
struct Usage {
  // Takes each such day as it ends.
  void EndDay();
  // Forgets the unused days since the last used one, which were a fault.
  void Excuse() { unused_run = 0; }
  int DaysUsed() const;
  bool IsDaily() const { return days > 0 && 10 * DaysUsed() >= 9 * days; }
  // The chance that it goes unused for a day.
  double ChanceUnused() const;
  // The same for a day on which no carer comes.
  double ChanceUnusedAlone() const;
  // Its mean movements a day.
  double Weight() const;

  // From its first used day to its last, with one bit for each, the last lowest.
  int days = 0;
  uint64_t used = 0;
  int unused_run = 0;
  float movements_when_used = 0;
  int movements_today = 0;
  // Those of `used` on which it fired only around care calls, and today's movements around them.
  uint64_t used_only_in_calls = 0;
  int movements_in_calls_today = 0;
};

// The part that is kept in a checkpoint.
struct SensorMemory {
  // One end may be lost on the radio. After that, the sensor is taken not to report them.
  static constexpr int kMostUnendedBursts = 2;

  bool on = false;
  int unended_bursts = kMostUnendedBursts + 1;
  int battery_percent = Event::kNoBattery;
  absl::Time last_heard = absl::InfinitePast();
  absl::Time first_activation = absl::InfiniteFuture();
  absl::Time last_activation = absl::InfinitePast();
  absl::Time last_end = absl::InfinitePast();
  // The last activation that is believed to be a person's, and the last of those that was not lone.
  absl::Time last_movement = absl::InfinitePast();
  absl::Time last_busy_movement = absl::InfinitePast();
  // Whereabouts::up_slots and CarePlanState::attended_days at the last activation.
  int up_slots = 0;
  int attended_days = 0;
  Pulse pulse;
  Usage usage;
  UsualCount movements_alone;
  Chatter chatter;
  Clockwork clockwork;
  Straying straying;
  Appliance appliance;
  Thermometer thermometer;
};

struct SensorState : SensorMemory {
  SensorState(const Home& home, int index, Witness witness);

  // Notes what an event says of the device itself, and returns the value that it has for the rest
  // of the interpreter: a kettle's first watts are an activation.
  Value Read(const Event& event);
  // Notes an activation, and returns the time since the one before.
  absl::Duration Activate(absl::Time time);
  void End(absl::Time time);

  bool HasFired() const { return last_activation > absl::InfinitePast(); }
  bool IsChattering(absl::Time now) const { return chatter.Lasts(now); }
  bool FiresByItself(absl::Time now) const {
    return IsChattering(now) || clockwork.Lasts(now) || straying.found;
  }
  // Whether it is one that reports ends, and has not reported the end of its last activation.
  bool IsOn() const { return on && unended_bursts <= kMostUnendedBursts; }
  // Whether what was on at `time` has ended. An end that arrived late may be from before `time`.
  bool HasEndedSince(absl::Time time) const {
    return last_end >= time || (!on && last_end > last_activation && HasFired());
  }

  const v1::Sensor* device;  // Belongs to the Home.
  // The same for the sensors of one room. A sensor without a room is a room of its own.
  int room;
  Place place;
  Witness witness;
  bool outside_door;
  // Whether its activations can be the resident's.
  bool sees_resident;
};

}  // namespace hearth
