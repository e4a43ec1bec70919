// Movement anywhere in the home, counted in the same way on every day of a history.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "home/days/history.h"

namespace hearth {

struct HomeView {
  SlotMask observed;
  SlotMask active;
  // Active outside the bedroom, where a sleeper is not.
  SlotMask up;
  SlotMask out;
  // Where `out` can be trusted. Time in a room that cannot be seen may pass for an outing.
  SlotMask out_observed;
};

// Whether the room could not be seen on the newest day that the home could.
bool IsUnseenNow(const History& history, size_t room);

// Whether a much-used room cannot be seen now, and could within the last `days`.
bool HasLostRoom(const History& history, int days);

// One per History::days. A room that cannot be seen now is left out of every day, so that a dead
// sensor does not look like a quieter resident.
std::vector<HomeView> ViewWholeHome(const History& history);

// The activations in `slots` of each day, of the rooms that ViewWholeHome takes in.
std::vector<int64_t> CountActivations(const History& history, std::span<const SlotMask> slots);

}  // namespace hearth
