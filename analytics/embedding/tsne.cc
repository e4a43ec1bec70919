#include "analytics/embedding/tsne.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

Graph WithPaddedRows(const Graph& graph) {
  Graph padded{.starts = {0}};
  for (size_t point = 0; point < graph.size(); ++point) {
    for (size_t edge = graph.starts[point]; edge < graph.starts[point + 1]; ++edge) {
      padded.targets.push_back(graph.targets[edge]);
      padded.weights.push_back(graph.weights[edge]);
    }
    padded.starts.push_back(PaddedSize(padded.targets.size()));
    padded.targets.resize(padded.starts.back());
    padded.weights.resize(padded.starts.back());
  }
  return padded;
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
      const bool same_way = moves_[i] * gradient[i] < 0;
      gains_[i] = std::max(same_way ? gains_[i] + 0.2f : gains_[i] * 0.8f, 0.01f);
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

}  // namespace

Layout Tsne(const Points& points, const TsneOptions& options) {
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

  const Graph affinities = WithPaddedRows(Affinities(points, options.perplexity));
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
  layout.x.resize(count);
  layout.y.resize(count);
  return layout;
}

}  // namespace hearth::analytics
