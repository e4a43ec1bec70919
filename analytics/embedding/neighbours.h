// Nearest neighbours, and the weighted graph that both embeddings build on them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analytics/embedding/points.h"

namespace hearth::analytics {

// `per_point` entries for each point in turn, nearest first. No point is its own neighbour.
struct Neighbours {
  size_t per_point = 0;
  std::vector<int32_t> indexes;
  std::vector<float> squared_distances;
};

// Exact. There must be more than `count` points.
Neighbours FindNeighbours(const Points& points, size_t count);

// The edges of point i are [starts[i], starts[i + 1]).
struct Graph {
  std::vector<size_t> starts;
  std::vector<int32_t> targets;
  std::vector<float> weights;

  size_t size() const { return starts.size() - 1; }
};

// Makes an undirected graph from one weight per entry of `neighbours`. `join` gets an edge's two
// directed weights, of which a missing one is 0.
Graph Symmetrise(const Neighbours& neighbours, std::span<const float> weights,
                 float (*join)(float, float));

// Finds where a rising function of a positive scale comes within `tolerance` of zero. Both
// embeddings size each point's kernel this way.
template <typename Function>
void BisectScale(float scale, float tolerance, Function excess) {
  constexpr int kMostSteps = 40;
  float low = 0;
  float high = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const float found = excess(scale);
    if (found > -tolerance && found < tolerance) return;
    (found > 0 ? high : low) = scale;
    scale = high > 0 ? (low + high) / 2 : 2 * scale;
  }
}

}  // namespace hearth::analytics
