#include "analytics/embedding/umap.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "analytics/embedding/forces.h"

namespace hearth::analytics {
namespace {

// The side of the square in which a layout starts, as in umap-learn.
constexpr float kStartSize = 10;
// Equal points exert no force on each other, so they start a little apart.
constexpr float kStartJitter = 1e-3;
// Each point cycles through this many neighbours, drawn in proportion to their weights.
constexpr size_t kDraws = 128;
// Coprime to kDraws and near its golden section, which spreads a neighbour's draws over the cycle.
constexpr size_t kDrawStride = 79;

float UnitRandom(std::mt19937& random) { return static_cast<float>(random() >> 8) * 0x1p-24f; }

// Row r holds each point's r-th draw, so that a step reads one row from end to end.
std::vector<int32_t> DrawNeighbours(const Graph& graph, std::mt19937& random) {
  const size_t row = PaddedSize(graph.size());
  std::vector<int32_t> draws(kDraws * row);
  for (size_t point = 0; point < graph.size(); ++point) {
    size_t edge = graph.starts[point];
    const size_t end = graph.starts[point + 1];
    const float spacing =
        std::reduce(graph.weights.data() + edge, graph.weights.data() + end) / kDraws;
    const size_t phase = random() % kDraws;
    float left = graph.weights[edge] - spacing * UnitRandom(random);
    for (size_t draw = 0; draw < kDraws; ++draw, left -= spacing) {
      while (left < 0 && edge + 1 < end) left += graph.weights[++edge];
      draws[(phase + draw * kDrawStride) % kDraws * row + point] = graph.targets[edge];
    }
  }
  return draws;
}

}  // namespace

Graph FuzzyGraph(const Points& points, size_t neighbours) {
  neighbours = std::min(neighbours, points.size());
  const Neighbours nearest = FindNeighbours(points, neighbours - 1);
  const float wanted = std::log2(static_cast<float>(neighbours));
  std::vector<float> weights(nearest.indexes.size());
  std::vector<float> gaps(nearest.per_point);
  for (size_t first = 0; first < weights.size(); first += gaps.size()) {
    // Distances count from the nearest distinct neighbour, which so has the weight 1.
    float rho = 0;
    for (size_t i = 0; i < gaps.size(); ++i) {
      const float distance = std::sqrt(nearest.squared_distances[first + i]);
      if (rho == 0) rho = distance;
      gaps[i] = distance - rho;
    }
    BisectScale(gaps.back() > 0 ? gaps.back() : 1, 1e-4, [&](float sigma) {
      float sum = 0;
      for (size_t i = 0; i < gaps.size(); ++i) {
        sum += weights[first + i] = std::exp(-gaps[i] / sigma);
      }
      return sum - wanted;
    });
  }
  return Symmetrise(nearest, weights, [](float a, float b) { return a + b - a * b; });
}

// The reference visits edges one at a time, each as often as its weight says. A point then feels
// its neighbours in proportion to their weights, and five random points for every two pulls. Here
// every point takes such a step at once, a vector of points at a time. That keeps the balance of
// forces on each point, and the number of pulls and pushes in an epoch.
Layout Umap(const Points& points, const UmapOptions& options) {
  const size_t count = points.size();
  Layout layout = FitToUnitSquare(PrincipalPlane(points));
  if (count < 3) return layout;
  std::mt19937 random(options.seed);
  const size_t padded = PaddedSize(count);
  for (std::vector<float>* axis : {&layout.x, &layout.y}) {
    for (float& value : *axis) value = kStartSize * value + kStartJitter * UnitRandom(random);
    axis->resize(padded);
  }

  const Graph graph = FuzzyGraph(points, options.neighbours);
  const std::vector<int32_t> draws = DrawNeighbours(graph, random);
  const double mean_degree =
      std::reduce(graph.weights.begin(), graph.weights.end(), 0.0) / static_cast<double>(count);
  const auto steps = static_cast<size_t>(std::ceil(options.epochs * mean_degree));
  // The layout twice over, so that "the point `offset` further on" is a plain load.
  Layout ring{std::vector<float>(count + padded), std::vector<float>(count + padded)};
  for (size_t step = 0; step < steps; ++step) {
    const float rate = 1 - static_cast<float>(step) / static_cast<float>(steps);
    for (const size_t draw : {2 * step, 2 * step + 1}) {
      UmapPull(layout, &draws[draw % kDraws * padded], rate);
    }
    for (const size_t start : {size_t{0}, count}) {
      std::copy_n(layout.x.begin(), count, &ring.x[start]);
      std::copy_n(layout.y.begin(), count, &ring.y[start]);
    }
    UmapOffsets offsets;
    for (size_t& offset : offsets) offset = 1 + random() % (count - 1);
    UmapPush(layout, ring, offsets, rate);
  }
  layout.x.resize(count);
  layout.y.resize(count);
  return layout;
}

}  // namespace hearth::analytics
