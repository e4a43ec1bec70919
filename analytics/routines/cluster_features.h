// The features of temporal clusters (Gupta et al., section 4.2).
#pragma once

#include "analytics/embedding/points.h"
#include "analytics/routines/room_days.h"

namespace hearth::analytics {

// Length, variance, the hour nearest the start, and a count per sensor, each from 0 to 1. The hour
// is a point on a circle, so that 23:00 lies beside 00:00. The rest are logarithms, or one long
// visit would squeeze all the others into a corner.
Points ClusterFeatures(const RoomDays& room);

}  // namespace hearth::analytics
