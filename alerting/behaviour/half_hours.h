// Activity by half hour, and the ways to make one number of a day of it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "alerting/behaviour/change.h"
#include "home/days/history.h"

namespace hearth::alerting {

// A date's half hours start at 23:00 on the day before, so that they hold its whole night.
inline constexpr int kHalfHours = 48;
using HalfHours = std::array<float, kHalfHours>;

// The half hours that count, on each day, and the mean activity in those that do.
struct Exposure {
  std::vector<HalfHours> days;  // 1 or 0.
  HalfHours share;              // Of the days.
  HalfHours usual;
};

// One room, or the whole home.
struct ActivityGrid {
  // From 0 to 1. The first active slot of a half hour counts most, so that a visitor or a lively
  // sensor adds little. Zero where it does not count in `at_home`.
  std::vector<HalfHours> activity;
  // Observed, and by day not spent out.
  Exposure at_home;
  // At home with movement in some room. Against this, a room is compared with the rest of the
  // home, and what they share (an unseen outing, a quiet day) cancels.
  Exposure moving;
};

ActivityGrid GridOfHome(const History& history);
ActivityGrid GridOfRoom(const History& history, size_t room, const ActivityGrid& home);

// The room while the resident is not up and about in the `living` rooms, and while they are. A trip
// from bed is then compared with other trips from bed, and a late evening is not taken for one.
// The parts serve AddedActivity only.
std::array<ActivityGrid, 2> SplitByBeingUp(const ActivityGrid& room,
                                           std::span<const ActivityGrid* const> living);

// Each of these gives a score a day, or NaN when too little of `hours` counted. The weights are
// those of the likelihood-ratio test for the change, given the resident's usual day.

// Rises as usual activity goes missing. A square root, so that its spread depends little on its
// level. Empty if `hours` usually hold too little to lose.
std::vector<double> MissingActivity(const ActivityGrid& grid, const Exposure& exposure,
                                    Hours hours);

// Its counterpart, for a room in daily use that is used in a further `added` of the half hours.
std::vector<double> ExtraActivity(const ActivityGrid& grid, const Exposure& exposure, Hours hours,
                                  double added);

// Rises with activity at times that are usually still, where `added` is the activity per half hour
// that is looked for.
std::vector<double> AddedActivity(std::span<const ActivityGrid* const> grids, Hours hours,
                                  double added);

// Rises as the rooms are used later than usual.
std::vector<double> Lateness(std::span<const ActivityGrid* const> grids);

}  // namespace hearth::alerting
