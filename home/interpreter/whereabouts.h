// Where the resident is and has lately been. A movement is an activation that is believed to be a
// person's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "home/interpreter/journal.h"
#include "home/interpreter/pause.h"
#include "home/interpreter/sensor_state.h"
#include "home/interpreter/walks.h"

namespace hearth {

// Firings in two rooms that come this close together are someone walking between them.
inline constexpr absl::Duration kWalkWithin = absl::Minutes(2);
// Shorter is the bins or the post. Longer than any night cannot be told from an outage.
inline constexpr absl::Duration kShortestOuting = absl::Minutes(20);

// The day's getting up: the first movement outside the bedroom, from 04:00 to 14:00, after which
// the resident stays up, goes out, or has a carer with them.
struct Rising {
  void StartDay(const Home& home, absl::CivilDay date);
  // These two return whether they show that the resident has risen.
  bool Move(absl::Time now, bool outside_bedroom, bool with_carer);
  bool Leave(absl::Time left);
  // Whether they have risen on the date of `now`, or left the bedroom too lately to tell.
  bool MayHaveRisen(absl::Time now) const;
  // For a time on the same day.
  bool IsNight(absl::Time now) const;

  absl::Time earliest = absl::InfinitePast();
  absl::Time latest = absl::InfinitePast();
  absl::Time day_end = absl::InfinitePast();
  absl::Time time = absl::InfinitePast();  // Of the latest rising, on whatever day.
  // One bit for each ten minutes of the hour up to the last movement, newest lowest.
  int64_t last_slot = 0;
  uint32_t moving = 0;
  uint32_t up = 0;
};

struct Whereabouts {
  // `resumed` is as in Contact.
  void Move(std::span<const SensorState> sensors, int sensor, absl::Time time, absl::Time resumed);
  // An outside door opened or closed. Returns the outing that this shows to have ended, if any.
  std::optional<Spell> UseDoor(absl::Time time, bool with_carer);
  // Follows Move, and UseDoor if the movement was at a door.
  void BeginPause(std::span<const SensorState> sensors);
  // A bed's sensor says that it is empty.
  void LeaveBed(absl::Time time);
  // Works out the last movements from the sensors', after some of those were taken back.
  void Recall(std::span<const SensorState> sensors);

  // Whether an outside door was used at the last movement, or just before it.
  bool EndedAtDoor() const;
  // The same, unless it was a carer leaving. Nothing but the return can prove an outing.
  bool MayBeOut() const { return EndedAtDoor() && !door_was_carers; }
  bool IsOutOfBed() const { return left_bed > absl::InfinitePast(); }

  absl::Time last_movement = absl::InfinitePast();
  int last_sensor = -1;
  // The first began at the last movement, and the second in the minute of the last walk.
  Pause since_movement;
  Pause since_walk;
  Walks walks;
  // By a sensor in the bed, and with no movement outside the bedroom since.
  bool in_bed = false;
  // In the night, until they are back in it or in a chair, or are up for the day.
  absl::Time left_bed = absl::InfinitePast();
  // When data first began again after an outage, since the last movement.
  absl::Time first_resumed = absl::InfinitePast();
  // The first movement after a stillness or a stay in one room that was longer than any night.
  absl::Time returned = absl::InfinitePast();
  // When the run of movement in the last sensor's place began.
  absl::Time entered = absl::InfinitePast();
  // When the part of that run without a long pause began.
  absl::Time stirring_since = absl::InfinitePast();
  // The same for the last sensor's room, and for pauses as long as a nap.
  absl::Time in_room_since = absl::InfinitePast();
  absl::Time last_outside_bedroom = absl::InfinitePast();
  // An outside door opening or closing.
  absl::Time last_door = absl::InfinitePast();
  bool door_was_carers = false;
  // The latest stillness that may have been an outing, until a door confirms the return.
  Spell possible_outing;
  // Minutes with movement in about the two hours up to the last movement.
  double busy_minutes = 1;
  // Counts the slots with movement outside the bedroom.
  int up_slots = 0;
  Rising rising;
};

}  // namespace hearth
