// Routine maps (Gupta et al., section 4.3), and the analysis of their blobs.
//
// Layouts differ from fit to fit, so all the days that are to be compared go into one map, which
// is blind to their dates.
#pragma once

#include <optional>
#include <vector>

#include "analytics/embedding/umap.h"
#include "analytics/routines/blobs.h"
#include "analytics/routines/cluster_kinds.h"

namespace hearth::analytics {

// With fewer, a point's 15 neighbours are most of the map.
inline constexpr size_t kFewestMapPoints = 32;

struct RoutineMap {
  Points features;
  Layout layout;                           // In the unit square.
  std::vector<Blob> blobs;                 // By time of day.
  std::vector<ClusterPortrait> portraits;  // For each blob.
  std::vector<size_t> blob_of;             // For each cluster.
};

// A large map gets fewer epochs than `options` asks for.
RoutineMap FitRoutineMap(const RoomDays& room, UmapOptions options = {});

// The blobs that show a change which the screen found. None if the map does not bear it out.
std::vector<size_t> BlobsShowing(const RoomDays& room, const RoutineMap& map,
                                 const Comparison& comparison, const KindChange& change);

struct BlobVerdict {
  enum Change { kSteady, kAppeared, kVanished, kGrew, kShrank, kMoved };

  Change change = kSteady;
  CountShift shift;
  std::optional<size_t> partner;  // The other blob of a move.
};

// One verdict for each blob. A blob has changed if it shows a change that the screen finds, or if
// its own count has shifted, both on the map and in feature space.
std::vector<BlobVerdict> JudgeBlobs(const RoomDays& room, const RoutineMap& map,
                                    const Comparison& comparison);

}  // namespace hearth::analytics
