// The daily series that the detectors scan: one for each change that is looked for.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "alerting/behaviour/change.h"
#include "home/days/measures.h"

namespace hearth::alerting {

enum class Topic { kNight, kRoomUse, kActivity, kDayTiming, kTimeOut };

// How much evidence a kind of series needs.
struct Rule {
  Topic topic;
  // In standard errors.
  double threshold;
  // The fewest changed days.
  int shortest;
  // In daily spreads: the most that one day can count.
  double clip;
  // In the score's units: the daily spread that is assumed until the resident's own is known.
  double prior_spread;
  // The least change in the plain measure that is worth a call, in its unit and as a share of it.
  double least_change;
  double least_share;
};

struct Point {
  int day;  // An index into History::days.
  double score;
};

struct Series {
  Change change;
  const Rule* rule;
  // The observed days, oldest first. Scores rise in the direction of the change.
  std::vector<Point> points;
  // Looked at for slow and one-weekday changes too.
  bool long_term = false;

  // The points of the days from `first` up to `end`.
  std::span<const Point> Between(int first, int end) const;
};

// The history must have a day.
std::vector<Series> BuildSeries(const History& history);

// Whether the use of a room only echoes that of the others, and of the door.
inline bool IsPassedThrough(const std::string& room) {
  return room == "Hallway" || room == "Entrance";
}

}  // namespace hearth::alerting
