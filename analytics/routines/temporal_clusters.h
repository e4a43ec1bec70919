// Temporal clusters: the bursts of activity in one room on one day (Gupta et al., section 4.1).
// A cluster is the dense part of a visit. The bandwidth depends on the whole day, so a missing
// dinner can slightly change the length of a long lunch's cluster.
//
//   for (const TemporalCluster& cluster : FindTemporalClusters(times, midnight, next_midnight)) {
//     absl::Duration length = times[cluster.end - 1] - times[cluster.begin];
//   }
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/time/time.h"

namespace hearth::analytics {

// Activity that is under way at midnight stays with the day on which it began, until it pauses for
// this long. Both days see the same pause, so no activation is lost or counted twice.
inline constexpr absl::Duration kMidnightPause = absl::Minutes(10);
// Activity that never pauses is cut this long after midnight.
inline constexpr absl::Duration kMidnightOverrun = absl::Hours(2);

// The activations [begin, end) of the input. Clusters may nest.
struct TemporalCluster {
  size_t begin = 0;
  size_t end = 0;
  double variance = 0;  // Of the times, in seconds squared.

  bool operator==(const TemporalCluster&) const = default;
};

// `times` are one room's activations in order, from at least kMidnightPause before `day_start` to
// kMidnightOverrun after `day_end`, or as far as they are known. Wider margins change nothing.
// The clusters are ordered by start, then by end.
std::vector<TemporalCluster> FindTemporalClusters(std::span<const absl::Time> times,
                                                  absl::Time day_start, absl::Time day_end);

}  // namespace hearth::analytics
