// One room's temporal clusters in a history, in the form that the routine analysis reads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analytics/routines/room_days.h"
#include "home/days/history.h"

namespace hearth::alerting {

// A run of dates, inclusive, perhaps only on one weekday.
struct DateSpan {
  absl::CivilDay first;
  absl::CivilDay last;
  int weekday = 0;  // 1 (Monday) to 7, or 0 for all.

  bool Holds(absl::CivilDay date) const;
  DateSpan On(int only_weekday) const { return {first, last, only_weekday}; }
};

// How many days are compared with the baseline. One weekday takes six weeks to show what all days
// show in two.
constexpr int RecentRoutineDays(int weekday) { return weekday == 0 ? 14 : 42; }

// 1 for Monday, to 7.
inline int WeekdayNumber(absl::CivilDay date) {
  constexpr absl::CivilDay kMondayLongAgo(1900, 1, 1);
  return static_cast<int>((date - kMondayLongAgo) % 7) + 1;
}

// Points into the history that it was read from.
struct RoomHistory {
  std::string name;
  analytics::RoomDays room;
  std::vector<std::string> sensors;     // The names of room.sensors.
  std::vector<absl::CivilDay> dates;    // For each of room.days.
  std::vector<const Cluster*> sources;  // For each of room.clusters.

  analytics::DayList DaysIn(const DateSpan& span) const;
};

// Reads the wanted dates on which the room was observed, less clusters that start at masked times.
RoomHistory ReadRoom(const History& history, size_t room,
                     const std::function<bool(absl::CivilDay)>& is_wanted);

}  // namespace hearth::alerting
