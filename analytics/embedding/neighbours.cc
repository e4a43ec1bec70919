#include "analytics/embedding/neighbours.h"

#include <algorithm>
#include <nanoflann.hpp>
#include <utility>

namespace hearth::analytics {
namespace {

// The interface that nanoflann reads.
struct Cloud {
  const float* values;
  size_t count;
  size_t dimensions;

  size_t kdtree_get_point_count() const { return count; }
  float kdtree_get_pt(size_t point, size_t axis) const { return values[point * dimensions + axis]; }
  template <typename Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud>;

}  // namespace

Neighbours FindNeighbours(const Points& points, size_t count) {
  const Cloud cloud{points.values.data(), points.size(), points.dimensions};
  const Tree tree(static_cast<int>(points.dimensions), cloud);
  Neighbours neighbours{.per_point = count};
  std::vector<uint32_t> found(count + 1);
  std::vector<float> distances(count + 1);
  for (size_t point = 0; point < cloud.count; ++point) {
    tree.knnSearch(points[point].data(), count + 1, found.data(), distances.data());
    // Among many equal points, the point itself may not be found.
    const size_t self = std::find(found.begin(), found.end() - 1, point) - found.begin();
    for (size_t i = 0; i <= count; ++i) {
      if (i == self) continue;
      neighbours.indexes.push_back(static_cast<int32_t>(found[i]));
      neighbours.squared_distances.push_back(distances[i]);
    }
  }
  return neighbours;
}

Graph Symmetrise(const Neighbours& neighbours, std::span<const float> weights,
                 float (*join)(float, float)) {
  const size_t per_point = neighbours.per_point;
  const size_t count = weights.size() / per_point;
  std::vector<std::vector<size_t>> incoming(count);
  for (size_t entry = 0; entry < weights.size(); ++entry) {
    incoming[neighbours.indexes[entry]].push_back(entry);
  }

  Graph graph{.starts = {0}};
  const auto add = [&graph](size_t target, float weight) {
    if (weight <= 0) return;
    graph.targets.push_back(static_cast<int32_t>(target));
    graph.weights.push_back(weight);
  };
  std::vector<float> unmatched(count);
  for (size_t point = 0; point < count; ++point) {
    for (const size_t entry : incoming[point]) unmatched[entry / per_point] = weights[entry];
    for (size_t entry = point * per_point; entry < (point + 1) * per_point; ++entry) {
      const size_t target = neighbours.indexes[entry];
      add(target, join(weights[entry], std::exchange(unmatched[target], 0)));
    }
    for (const size_t entry : incoming[point]) {
      add(entry / per_point, join(0, std::exchange(unmatched[entry / per_point], 0)));
    }
    graph.starts.push_back(graph.targets.size());
  }
  return graph;
}

}  // namespace hearth::analytics
