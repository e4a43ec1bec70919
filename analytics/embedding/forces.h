// The inner loops of UMAP and t-SNE, on the widest vectors that the processor has. Every layout
// here has a PaddedSize.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analytics/embedding/points.h"

namespace hearth::analytics {

inline constexpr size_t kMostLanes = 16;

constexpr size_t PaddedSize(size_t count) {
  return (count + kMostLanes - 1) / kMostLanes * kMostLanes;
}

// Moves each point i towards the point neighbours[i].
void UmapPull(Layout& layout, const int32_t* neighbours, float rate);

// Five negative samples, as in umap-learn.
using UmapOffsets = std::array<size_t, 5>;

// Moves each point i away from the point i + offset of `others`, for every offset.
void UmapPush(Layout& layout, const Layout& others, const UmapOffsets& offsets, float rate);

// A point's affinities to a run of consecutive points, 0 for those that are not its neighbours.
// Reading a run is several times faster than gathering scattered points.
struct AffinityRun {
  static constexpr size_t kLength = 8;

  uint32_t first = 0;  // A multiple of kLength.
  std::array<float, kLength> weights{};
};

// The runs of point i are [starts[i], starts[i + 1]).
struct AffinityRuns {
  std::vector<size_t> starts;
  std::vector<AffinityRun> runs;
};

// Sets `gradient` to that of t-SNE's cost, exactly: every pair of points counts. The layout's
// padding lies far from its points.
void TsneGradient(const Layout& layout, const AffinityRuns& affinities, float exaggeration,
                  Layout& gradient);

}  // namespace hearth::analytics
