// One room's temporal clusters over a run of days: the input of maps and of their analysis.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

namespace hearth::analytics {

inline constexpr int kMinutesPerDay = 24 * 60;

// A set of the day's ten-minute slots.
using DaySlots = std::bitset<kMinutesPerDay / 10>;

struct ClusterTraits {
  int start_minute = 0;  // After local midnight.
  float seconds = 0;
  float variance = 0;

  size_t slot() const { return start_minute / 10; }
};

struct RoomDays {
  struct Day {
    // Its clusters are [begin, end).
    size_t begin = 0;
    size_t end = 0;
    DaySlots observed;
  };

  std::vector<Day> days;  // In order. Unobserved days are left out.
  std::vector<ClusterTraits> clusters;
  size_t sensors = 0;
  std::vector<uint32_t> activations;  // For each cluster in turn, a count per sensor.

  std::span<const uint32_t> ActivationsOf(size_t cluster) const {
    return {activations.data() + cluster * sensors, sensors};
  }
};

// Indexes into RoomDays::days, in order.
using DayList = std::vector<size_t>;

// Indexes into RoomDays::clusters, in order.
using ClusterList = std::vector<size_t>;

}  // namespace hearth::analytics
