// Kinds of cluster, as boxes in feature space, and the screen that finds those that have changed.
// UMAP distorts density, so a change on a map counts only if it shows here too.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "analytics/routines/day_counts.h"
#include "analytics/routines/room_days.h"

namespace hearth::analytics {

struct ClusterKind {
  static constexpr float kAnyLength = std::numeric_limits<float>::infinity();

  // Starts within `minutes` from `first_minute`, which may run past midnight.
  int first_minute = 0;
  int minutes = kMinutesPerDay;
  float min_seconds = 0;
  float below_seconds = kAnyLength;
  // A sensor that fires in it.
  std::optional<size_t> sensor;

  bool Holds(const RoomDays& room, size_t cluster) const;
};

// What a set of clusters has in common.
struct ClusterPortrait {
  int start_minute = 0;  // The median, on the clock's circle.
  float seconds = 0;     // The median.
  // Those that fire in most of them.
  std::vector<size_t> sensors;
  // Holds the middle 90% of their starts and of their lengths.
  ClusterKind kind;
};

// `clusters` is not empty.
ClusterPortrait Portray(const RoomDays& room, const ClusterList& clusters);

struct KindChange {
  ClusterKind kind;
  CountShift shift;
  double strength = 0;  // As a multiple of the threshold, so at least 1.
};

// Tries times of day, lengths and sensors, and returns the clearest fall and then the clearest
// rise, if they pass the threshold. It costs microseconds.
std::vector<KindChange> ScreenKinds(const RoomDays& room, const Comparison& comparison,
                                    double threshold_scale = 1);

}  // namespace hearth::analytics
