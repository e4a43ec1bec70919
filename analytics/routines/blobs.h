// Blobs: the dense regions of a map, split by watershed.
#pragma once

#include <vector>

#include "analytics/embedding/points.h"
#include "analytics/routines/room_days.h"

namespace hearth::analytics {

struct MapPosition {
  float x = 0;
  float y = 0;
};

struct Blob {
  ClusterList members;  // Never empty.
  MapPosition centre;   // The densest spot.
  std::vector<MapPosition> outline;
};

// `layout` lies in the unit square. Every point is in exactly one blob.
std::vector<Blob> FindBlobs(const Layout& layout);

}  // namespace hearth::analytics
