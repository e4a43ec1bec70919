// The inner loops of UMAP and t-SNE, on the widest vectors that the processor has. Every layout
// here has a PaddedSize.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "analytics/embedding/points.h"

namespace hearth::analytics {

inline constexpr size_t kMostFloatLanes = 16;

constexpr size_t PaddedSize(size_t count) {
  return (count + kMostFloatLanes - 1) / kMostFloatLanes * kMostFloatLanes;
}

// Moves each point i towards the point neighbours[i].
void UmapPull(Layout& layout, const int32_t* neighbours, float rate);

// Five negative samples, as in umap-learn.
using UmapOffsets = std::array<size_t, 5>;

// Moves each point i away from the point i + offset of `others`, for every offset.
void UmapPush(Layout& layout, const Layout& others, const UmapOffsets& offsets, float rate);

// Sets each weight to exp(-gap / width), and returns the entropy of their shares. There is a
// PaddedSize of gaps, and one of them is 0.
float TsneWeigh(std::span<const float> gaps, float width, std::span<float> weights);

// t-SNE moves a group of consecutive points at once, each in its own lane.
inline constexpr size_t kGroupSize = 8;

// Where to halve more than a group of points, so that only the last group can be short.
constexpr size_t WholeGroupsInHalf(size_t count) {
  return (count / 2 + kGroupSize - 1) / kGroupSize * kGroupSize;
}

// What acts on each group: the entries [starts[g], starts[g + 1]) on group g.
template <typename Entry>
struct GroupLists {
  std::vector<size_t> starts = {0};
  std::vector<Entry> entries;

  size_t groups() const { return starts.size() - 1; }
  std::span<const Entry> operator[](size_t group) const {
    return {entries.data() + starts[group], entries.data() + starts[group + 1]};
  }
};

// A point's affinity to each member of a group, 0 for those that are not its neighbours.
struct Affinity {
  uint32_t point = 0;
  std::array<float, kGroupSize> weights{};
};

// Sets each point's sum of p q (own place - other's place), where q is 1 / (1 + distance^2).
void TsneAttract(const Layout& layout, const GroupLists<Affinity>& affinities, Layout& attraction);

// One point, or several at their centre.
struct Body {
  float x = 0;
  float y = 0;
  float mass = 0;
};

// Sets each point's sum of mass q^2 (own place - body's place) over the bodies that its group
// lists. Returns the sum of mass q over all of them.
float TsneRepel(const Layout& layout, std::span<const Body> bodies,
                const GroupLists<uint32_t>& lists, Layout& repulsion);

}  // namespace hearth::analytics
