// Movement anywhere in the home, counted in the same way on every day of a history.
#pragma once

#include <vector>

#include "alerting/history/history.h"

namespace hearth::alerting {

struct HomeView {
  SlotMask observed;
  SlotMask active;
  // Active outside the bedroom, where a sleeper is not.
  SlotMask up;
  SlotMask out;
};

// One per History::days. A room that cannot be seen now is left out of every day, so that a dead
// sensor does not look like a quieter resident.
std::vector<HomeView> ViewWholeHome(const History& history);

}  // namespace hearth::alerting
