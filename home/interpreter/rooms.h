// How well each room can be seen, given the state of its sensors.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

struct RoomSight {
  std::string_view room;  // Belongs to the Home.
  // Whether so much of the home's movement is here that its figures are unknown without this room.
  bool major = false;
  // When it was first seen, or its main sensors last changed. Earlier days cannot be compared.
  absl::Time same_since = absl::InfinitePast();
  // Since when its main sensors have been silent, if that is put down to them.
  std::optional<absl::Time> silent_since;
  // When they last fired by themselves, for so long that what they saw cannot be told apart.
  std::optional<Spell> misfiring;
};

// `room` is a SensorState::room.
RoomSight SightOf(const HomeState& home, int room);

// Adds to the journal, if there is one, that the room's misfiring is over at `end`.
void NoteMisfiring(const HomeState& home, const SensorState& sensor, absl::Time end,
                   Journal* journal);

// Of each named room that has seen movement, by name. One that has long had no sensor is left out.
std::vector<RoomSight> SightOfRooms(const HomeState& home);

}  // namespace hearth
