// Which of a home's devices show the resident. Only those that are known to do so count: a heater,
// a pendant, a fox in the garden or a device that nobody has placed must not hide a collapse.
#pragma once

#include <cstdint>
#include <vector>

#include "hearth/v1/resident.pb.h"
#include "home/devices/home.h"

namespace hearth {

// What a sensor's activation says of the resident.
enum class Shows : uint8_t {
  kNothing,
  // They moved in its room: motion, an inside contact, or an appliance that is switched by hand.
  kMovement,
  // They came into its room, and are there until it ends, however still they keep.
  kPresence,
  // Somebody opened a door to the outside.
  kOutsideDoor,
  // They lay or sat down, and got up when it ends.
  kBed,
  kChair,
};

struct Witness {
  Shows shows = Shows::kNothing;
  bool inverted = false;

  // What an event of this sensor means: kActive for a door opening, whichever way it reports that.
  Value Read(Value value) const {
    if (!inverted || value > Value::kInactive) return value;
    return value == Value::kActive ? Value::kInactive : Value::kActive;
  }

  bool operator==(const Witness&) const = default;
};

// One for each of Resident.sensors, retired ones too. Where none is known to show the resident
// indoors, those that cannot be placed stand in as movement, so that a home of bare names is still
// watched. It reads only the list of sensors.
std::vector<Witness> WitnessesOf(const v1::Resident& resident);

}  // namespace hearth
