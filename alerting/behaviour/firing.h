// How each room's sensors fired over some days, and what in that no resident would change.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "home/days/history.h"

namespace hearth::alerting {

// One room's sensors over some days.
struct Firing {
  double days = 0;
  double visits = 0;
  double seconds = 0;
  double openings = 0;                 // Of doors within the room, such as the fridge's.
  double firings = 0;                  // Of its other sensors.
  std::array<double, 8> by_time = {};  // Those firings in each three hours.
};

// Rooms are indices into History::rooms.
struct Period {
  std::vector<const Day*> days;
  std::vector<Firing> rooms;
};

// The observed days from `first` up to `end`. Either may lie outside the history.
Period PeriodOf(const History& history, int first, int end);

// Whether the room's sensors fire clearly less in a day, or clearly more.
bool FiresLess(const Firing& was, const Firing& is);
bool FiresMore(const Firing& was, const Firing& is);

// Whether the room's sensor misses movement that it used to see, or is of another model.
bool HasNewPace(const Period& before, const Period& now, size_t room);

// The room whose sensor this one's now fires together with.
std::optional<size_t> MovedTo(const History& history, const Period& before, const Period& now,
                              size_t room);

enum class Sureness { kPossibly, kSurely };

// The room whose usual day this one now has, while that has this one's.
std::optional<size_t> CrossedWith(const History& history, const Period& before, const Period& now,
                                  size_t room, Sureness sureness);

}  // namespace hearth::alerting
