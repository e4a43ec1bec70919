#include "analytics/routines/cluster_features.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace hearth::analytics {

Points ClusterFeatures(const RoomDays& room) {
  constexpr size_t kHourFeatures = 2;
  Points points{.dimensions = kHourFeatures + 2 + room.sensors};
  std::vector<float>& values = points.values;
  for (size_t i = 0; i < room.clusters.size(); ++i) {
    const ClusterTraits& cluster = room.clusters[i];
    const int hour = (cluster.start_minute + 30) / 60 % 24;
    const float angle = static_cast<float>(hour) * std::numbers::pi_v<float> / 12;
    values.insert(values.end(), {(1 + std::cos(angle)) / 2, (1 + std::sin(angle)) / 2,
                                 std::log1p(cluster.seconds), std::log1p(cluster.variance)});
    for (const uint32_t count : room.ActivationsOf(i)) {
      values.push_back(std::log1p(static_cast<float>(count)));
    }
  }
  for (size_t axis = kHourFeatures; axis < points.dimensions; ++axis) {
    float low = std::numeric_limits<float>::max();
    float high = 0;
    for (size_t i = axis; i < values.size(); i += points.dimensions) {
      low = std::min(low, values[i]);
      high = std::max(high, values[i]);
    }
    for (size_t i = axis; i < values.size(); i += points.dimensions) {
      values[i] = high > low ? (values[i] - low) / (high - low) : 0;
    }
  }
  return points;
}

}  // namespace hearth::analytics
