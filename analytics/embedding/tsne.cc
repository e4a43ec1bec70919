#include "analytics/embedding/tsne.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analytics/cohorts/moments.h"
#include "analytics/embedding/forces.h"
#include "analytics/embedding/neighbours.h"

namespace hearth::analytics {
namespace {

constexpr float kExaggeration = 12;
constexpr int kExaggeratedIterations = 250;
constexpr float kStartDeviation = 1e-4;
// Far enough that padding repels nothing, and near enough that its forces stay normal floats.
constexpr float kFarAway = 1e6;

Graph Affinities(const Points& points, float perplexity) {
  const size_t count = points.size();
  perplexity = std::clamp(static_cast<float>(count - 1) / 3, 1.0f, perplexity);
  const size_t per_point = std::min(count - 1, static_cast<size_t>(3 * perplexity + 1));
  const Neighbours nearest = FindNeighbours(points, per_point);
  std::vector<float> weights(nearest.indexes.size());
  for (size_t first = 0; first < weights.size(); first += per_point) {
    const std::span squared(&nearest.squared_distances[first], per_point);
    const std::span row(&weights[first], per_point);
    const float range = squared.back() - squared.front();
    float sum = 0;
    BisectScale(range > 0 ? range : 1, 1e-4, [&](float width) {
      float energy = sum = 0;
      for (size_t i = 0; i < per_point; ++i) {
        const float exponent = (squared[i] - squared.front()) / width;
        sum += row[i] = std::exp(-exponent);
        energy += exponent * row[i];
      }
      return std::log(sum / perplexity) + energy / sum;
    });
    for (float& weight : row) weight /= sum * 2 * static_cast<float>(count);
  }
  return Symmetrise(nearest, weights, [](float a, float b) { return a + b; });
}

AffinityRuns InRuns(const Graph& graph) {
  constexpr size_t kLength = AffinityRun::kLength;
  AffinityRuns packed{.starts = {0}};
  // For each run of points, where it was last added, counted from 1.
  std::vector<size_t> added(graph.size() / kLength + 1);
  for (size_t point = 0; point < graph.size(); ++point) {
    for (size_t edge = graph.starts[point]; edge < graph.starts[point + 1]; ++edge) {
      const size_t target = graph.targets[edge];
      size_t& place = added[target / kLength];
      if (place <= packed.starts.back()) {
        packed.runs.push_back({.first = static_cast<uint32_t>(target / kLength * kLength)});
        place = packed.runs.size();
      }
      packed.runs[place - 1].weights[target % kLength] = graph.weights[edge];
    }
    packed.starts.push_back(packed.runs.size());
  }
  return packed;
}

// Halves the points along their widest feature, again and again, so that a point's neighbours fill
// few runs.
void OrderByNearness(const Points& points, std::span<size_t> order) {
  constexpr size_t kLength = AffinityRun::kLength;
  if (order.size() <= kLength) return;
  size_t widest = 0;
  double most = 0;
  for (size_t axis = 0; axis < points.dimensions; ++axis) {
    Moments values;
    for (const size_t point : order) values.Add(points[point][axis]);
    if (values.deviation() > most) most = values.deviation(), widest = axis;
  }
  const size_t half = (order.size() / 2 + kLength - 1) / kLength * kLength;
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
    axis->resize(PaddedSize(count), kFarAway);
  }

  const AffinityRuns affinities = InRuns(Affinities(points, options.perplexity));
  Layout gradient = layout;
  const auto descend = [&](int iterations, float exaggeration, float momentum) {
    AxisDescent across(count, momentum);
    AxisDescent up(count, momentum);
    for (int iteration = 0; iteration < iterations; ++iteration) {
      TsneGradient(layout, affinities, exaggeration, gradient);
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
