// How alike a room's days are: radar data (Gupta et al., section 5.2.1), and two scores.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "analytics/cohorts/busyness.h"
#include "analytics/routines/room_days.h"
#include "analytics/statistics/moments.h"

namespace hearth::analytics {

// The number of clusters a day that start in each time of day.
std::array<Moments, kTimesOfDay> Radar(const RoomDays& room, const DayList& days);

// The mean correlation between two days' use of the room by hour: 1 when every day is the same,
// and 0 when they are no more alike than by chance. Needs three days.
std::optional<double> Regularity(const RoomDays& room, const DayList& days);

// The chance that two clusters lie in different blobs, from the number in each. Needs two clusters.
std::optional<double> Dispersion(std::span<const int> blob_sizes);

}  // namespace hearth::analytics
