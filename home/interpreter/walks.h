// A walk from room to room is the proof that someone is on their feet. A firing is not: it may be
// someone stirring on the floor, or a sensor that fires by itself.
#pragma once

#include <array>

#include "absl/time/time.h"

namespace hearth {

// A place is a room, or one door or cupboard. A walk is three places, at any pace, or two with a
// walker's pace: neither at once, as when two sensors see one spot, nor far apart, as by chance.
struct Walks {
  // Takes each movement, and returns whether it completes a walk. `by_hand` is for a door or a
  // cupboard, which someone must stand at to open.
  bool Step(int place, bool by_hand, absl::Time time);

  struct Visit {
    int place = -1;
    bool by_hand = false;
    absl::Time last_movement = absl::InfinitePast();
  };

  // The last two places, and whether they have fired at once.
  Visit here;
  Visit before;
  bool overlap = false;
  absl::Time movement_before_last = absl::InfinitePast();
  absl::Time last_walk = absl::InfinitePast();
  int places_since_walk = 0;
  // The first rooms to be seen. Less is asked of a home that has fewer than these.
  std::array<int, 3> known = {-1, -1, -1};
};

}  // namespace hearth
