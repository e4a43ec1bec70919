// Days can be compared only if they were seen in the same way.
#pragma once

#include "home/days/history.h"

namespace hearth {

// Masks what cannot be compared with the newest day: the days before a move, and a room's days
// before its sensors changed. A major room that cannot be seen now, or often could not, is left out
// of the whole home on every day, so that a dead sensor does not look like a quieter resident.
History Comparable(History history);

// The two bounds that Comparable sets, for a history with days. Each is infinitely long ago if
// there was no such thing.
absl::Time LatestMove(const History& history);
absl::CivilDay SensorsChangedOn(const History& history, std::string_view room);

// Whether the room could not be seen on the newest day that the home could.
bool IsUnseenNow(const History& history, size_t room);

}  // namespace hearth
