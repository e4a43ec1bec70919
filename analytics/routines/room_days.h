// One room's temporal clusters over a run of days: the input of maps and of their analysis.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hearth::analytics {

inline constexpr int kMinutesPerDay = 24 * 60;

struct ClusterTraits {
  int day = 0;           // From 0 to RoomDays::days.
  int start_minute = 0;  // After local midnight.
  float seconds = 0;
  float variance = 0;
};

struct RoomDays {
  int days = 0;
  size_t sensors = 0;
  std::vector<ClusterTraits> clusters;  // In the order of their days.
  std::vector<uint32_t> activations;    // For each cluster in turn, a count per sensor.

  std::span<const uint32_t> ActivationsOf(size_t cluster) const {
    return {activations.data() + cluster * sensors, sensors};
  }
};

// Observed days, in order.
using DayList = std::vector<int>;

// Clusters, as indexes into RoomDays::clusters, in order.
using ClusterList = std::vector<size_t>;

}  // namespace hearth::analytics
