#include "analytics/embedding/tsne.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "analytics/embedding/barnes_hut.h"
#include "analytics/embedding/forces.h"
#include "analytics/embedding/neighbours.h"
#include "analytics/statistics/moments.h"

namespace hearth::analytics {
namespace {

constexpr float kExaggeration = 12;
constexpr int kExaggeratedIterations = 250;
constexpr float kStartDeviation = 1e-4;
// Of the affinities of an average point. Fainter ones are many, and together move nothing.
constexpr float kFaintestShare = 0.001;

Graph Affinities(const Points& points, float perplexity) {
  const size_t count = points.size();
  perplexity = std::clamp(static_cast<float>(count - 1) / 3, 1.0f, perplexity);
  const size_t per_point = std::min(count - 1, static_cast<size_t>(3 * perplexity + 1));
  const Neighbours nearest = FindNeighbours(points, per_point);
  std::vector<float> weights(nearest.indexes.size());
  // The padding is too far to weigh anything.
  std::vector<float> gaps(PaddedSize(per_point), std::numeric_limits<float>::max());
  std::vector<float> row(gaps.size());
  for (size_t first = 0; first < weights.size(); first += per_point) {
    const std::span squared(&nearest.squared_distances[first], per_point);
    for (size_t i = 0; i < per_point; ++i) gaps[i] = squared[i] - squared.front();
    const float range = gaps[per_point - 1];
    BisectScale(range > 0 ? range : 1, 1e-4,
                [&](float width) { return TsneWeigh(gaps, width, row) - std::log(perplexity); });
    const float sum = std::reduce(row.begin(), row.end()) * 2 * static_cast<float>(count);
    for (size_t i = 0; i < per_point; ++i) weights[first + i] = row[i] / sum;
  }
  return Symmetrise(nearest, weights, [](float a, float b) { return a + b; });
}

GroupLists<Affinity> InGroups(const Graph& graph) {
  const float faintest = kFaintestShare / static_cast<float>(graph.size());
  GroupLists<Affinity> lists;
  // For each point, where it was last listed, counted from 1.
  std::vector<size_t> listed(graph.size());
  for (size_t point = 0; point < graph.size(); ++point) {
    for (size_t edge = graph.starts[point]; edge < graph.starts[point + 1]; ++edge) {
      if (graph.weights[edge] < faintest) continue;
      size_t& place = listed[graph.targets[edge]];
      if (place <= lists.starts.back()) {
        lists.entries.push_back({.point = static_cast<uint32_t>(graph.targets[edge])});
        place = lists.entries.size();
      }
      lists.entries[place - 1].weights[point % kGroupSize] = graph.weights[edge];
    }
    if ((point + 1) % kGroupSize == 0 || point + 1 == graph.size()) {
      lists.starts.push_back(lists.entries.size());
    }
  }
  return lists;
}

// Halves the points along their widest feature, again and again, so that the members of a group
// share most of their neighbours.
void OrderByNearness(const Points& points, std::span<size_t> order) {
  if (order.size() <= kGroupSize) return;
  size_t widest = 0;
  double most = 0;
  for (size_t axis = 0; axis < points.dimensions; ++axis) {
    Moments values;
    for (const size_t point : order) values.Add(points[point][axis]);
    if (values.deviation() > most) most = values.deviation(), widest = axis;
  }
  const size_t half = WholeGroupsInHalf(order.size());
  std::ranges::nth_element(order, order.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](size_t point) { return points[point][widest]; });
  OrderByNearness(points, order.first(half));
  OrderByNearness(points, order.subspan(half));
}

// Gradient descent along one axis, with momentum and a gain for each point.
class AxisDescent {
 public:
  AxisDescent(size_t count, float momentum)
      : rate_(std::max(static_cast<float>(count) / kExaggeration / 4, 50.0f)),
        momentum_(momentum),
        moves_(count),
        gains_(count, 1) {}

  void Step(std::span<const float> gradient, std::span<float> positions) {
    for (size_t i = 0; i < moves_.size(); ++i) {
      // A gain grows by 0.2 while its point goes the same way, and else shrinks by a fifth. Without
      // a branch, the compiler can vectorise this.
      const auto same_way = static_cast<float>(moves_[i] * gradient[i] < 0);
      const float gain = 0.8f * gains_[i] + 0.2f * same_way * (gains_[i] + 1);
      gains_[i] = std::max(gain, 0.01f);
      moves_[i] = momentum_ * moves_[i] - rate_ * gains_[i] * gradient[i];
      positions[i] += moves_[i];
    }
  }

 private:
  float rate_;
  float momentum_;
  std::vector<float> moves_;
  std::vector<float> gains_;
};

Layout TsneInOrder(const Points& points, const TsneOptions& options) {
  const size_t count = points.size();
  Layout layout = PrincipalPlane(points);
  const float deviation =
      std::sqrt(std::inner_product(layout.x.begin(), layout.x.end(), layout.x.begin(), 0.0f) /
                static_cast<float>(count));
  if (count < 3 || deviation == 0) return layout;
  for (std::vector<float>* axis : {&layout.x, &layout.y}) {
    for (float& value : *axis) value *= kStartDeviation / deviation;
    axis->resize(PaddedSize(count));
  }

  const GroupLists<Affinity> affinities = InGroups(Affinities(points, options.perplexity));
  BarnesHut tree(count);
  Layout attraction = layout;
  Layout repulsion = layout;
  Layout gradient = layout;
  const auto descend = [&](int iterations, float exaggeration, float momentum) {
    AxisDescent across(count, momentum);
    AxisDescent up(count, momentum);
    for (int iteration = 0; iteration < iterations; ++iteration) {
      TsneAttract(layout, affinities, attraction);
      const float share = 1 / tree.Repel(layout, repulsion);
      for (const auto axis : {&Layout::x, &Layout::y}) {
        for (size_t i = 0; i < count; ++i) {
          (gradient.*axis)[i] =
              4 * (exaggeration * (attraction.*axis)[i] - share * (repulsion.*axis)[i]);
        }
      }
      across.Step(gradient.x, layout.x);
      up.Step(gradient.y, layout.y);
    }
  };
  descend(kExaggeratedIterations, kExaggeration, 0.5);
  descend(options.iterations - kExaggeratedIterations, 1, 0.8);
  return layout;
}

}  // namespace

Layout Tsne(const Points& points, const TsneOptions& options) {
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  OrderByNearness(points, order);
  Points ordered{.dimensions = points.dimensions};
  for (const size_t point : order) {
    ordered.values.insert(ordered.values.end(), points[point].begin(), points[point].end());
  }
  const Layout fitted = TsneInOrder(ordered, options);
  Layout layout{std::vector<float>(order.size()), std::vector<float>(order.size())};
  for (size_t i = 0; i < order.size(); ++i) {
    layout.x[order[i]] = fitted.x[i];
    layout.y[order[i]] = fitted.y[i];
  }
  return layout;
}

}  // namespace hearth::analytics
