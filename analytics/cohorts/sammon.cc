#include "analytics/cohorts/sammon.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace hearth::analytics {
namespace {

constexpr size_t kLandmarks = 250;
// Stress has settled to about three digits by then.
constexpr int kLayoutRounds = 150;
constexpr int kPlacementRounds = 25;
// Sammon weighs a pair by one over its distance, which for twins must stay finite.
constexpr double kTwinDistance = 1e-6;

// Sammon's weight for each landmark, given the true distances to them. `self` is the point's own
// index among them, if it is one.
Eigen::ArrayXd WeightsOf(std::span<const double> wanted, size_t self) {
  Eigen::ArrayXd weights = Eigen::Map<const Eigen::ArrayXd>(wanted.data(), std::ssize(wanted))
                               .max(kTwinDistance)
                               .inverse();
  if (self < wanted.size()) weights[static_cast<Eigen::Index>(self)] = 0;
  return weights;
}

// The landmarks' places, a column for each axis, so that a step works on several at once.
class Layout {
 public:
  explicit Layout(const Matrix& places)
      : x_(places.rows()), y_(places.rows()), near_(places.rows()) {
    for (size_t i = 0; i < places.rows(); ++i) Set(i, places[i]);
  }

  void Set(size_t i, std::span<const double> place) {
    x_[static_cast<Eigen::Index>(i)] = place[0];
    y_[static_cast<Eigen::Index>(i)] = place[1];
  }

  // One majorisation step for one point (de Leeuw), which never raises the stress.
  void MoveTowardsDistances(std::span<double> place, const Eigen::ArrayXd& weights) {
    const auto dx = place[0] - x_;
    const auto dy = place[1] - y_;
    near_ = (dx.square() + dy.square()).sqrt().max(kTwinDistance).inverse();
    const double total = weights.sum();
    place[0] = (weights * x_ + dx * near_).sum() / total;
    place[1] = (weights * y_ + dy * near_).sum() / total;
  }

 private:
  Eigen::ArrayXd x_;
  Eigen::ArrayXd y_;
  Eigen::ArrayXd near_;
};

std::vector<double> DistancesTo(const Matrix& landmarks, std::span<const double> point) {
  std::vector<double> distances(landmarks.rows());
  for (size_t j = 0; j < distances.size(); ++j) distances[j] = Distance(landmarks[j], point);
  return distances;
}

double SammonStress(const Matrix& places, const Matrix& wanted) {
  double error = 0;
  double total = 0;
  for (size_t i = 0; i < places.rows(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const double miss = wanted[i][j] - Distance(places[i], places[j]);
      error += miss * miss / std::max(wanted[i][j], kTwinDistance);
      total += wanted[i][j];
    }
  }
  return total > 0 ? error / total : 0;
}

// The rows in rising order of `key`, each with its key.
template <typename Key>
std::vector<std::pair<double, size_t>> PlacesBy(const Matrix& places, Key key) {
  std::vector<std::pair<double, size_t>> order(places.rows());
  for (size_t i = 0; i < order.size(); ++i) order[i] = {key(places[i]), i};
  std::ranges::sort(order);
  return order;
}

// Two places are at least as far apart as their x.
double ClosestPair(const Matrix& places) {
  const auto order = PlacesBy(places, [](auto place) { return place[0]; });
  double least = std::numeric_limits<double>::infinity();
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && b->first - a->first < least; ++b) {
      least = std::min(least, Distance(places[a->second], places[b->second]));
    }
  }
  return least;
}

// Two places are no further apart than their distances from the origin together.
double FurthestPair(const Matrix& places) {
  const auto order = PlacesBy(places, [](auto place) { return std::hypot(place[0], place[1]); });
  double most = 0;
  for (auto a = order.rbegin(); a != order.rend(); ++a) {
    for (auto b = a + 1; b != order.rend() && a->first + b->first > most; ++b) {
      most = std::max(most, Distance(places[a->second], places[b->second]));
    }
  }
  return most;
}

}  // namespace

double SammonMap::Simi(size_t a, size_t b) const {
  if (furthest <= closest) return 0;
  return std::max(0.0, (Distance(places[a], places[b]) - closest) / (furthest - closest));
}

SammonMap Sammon(const Matrix& points) {
  SammonMap map{.places = Matrix(points.rows(), 2)};
  for (size_t i = 0; i < points.rows(); ++i) {
    std::copy_n(points[i].begin(), std::min<size_t>(2, points.columns()), map.places[i].begin());
  }
  if (points.rows() < 2) return map;

  const std::vector<size_t> sample = SampleOf(points.rows(), kLandmarks);
  const Matrix landmarks = points.Rows(sample);
  Matrix laid_out = map.places.Rows(sample);
  Matrix wanted;
  for (size_t i = 0; i < sample.size(); ++i) wanted.Append(DistancesTo(landmarks, landmarks[i]));
  std::vector<Eigen::ArrayXd> weights(sample.size());
  for (size_t i = 0; i < sample.size(); ++i) weights[i] = WeightsOf(wanted[i], i);
  Layout layout(laid_out);
  for (int round = 0; round < kLayoutRounds; ++round) {
    for (size_t i = 0; i < sample.size(); ++i) {
      layout.MoveTowardsDistances(laid_out[i], weights[i]);
      layout.Set(i, laid_out[i]);
    }
  }
  map.stress = SammonStress(laid_out, wanted);

  for (size_t i = 0, next = 0; i < points.rows(); ++i) {
    if (next < sample.size() && sample[next] == i) {
      std::ranges::copy(laid_out[next++], map.places[i].begin());
      continue;
    }
    const Eigen::ArrayXd own = WeightsOf(DistancesTo(landmarks, points[i]), sample.size());
    for (int round = 0; round < kPlacementRounds; ++round) {
      layout.MoveTowardsDistances(map.places[i], own);
    }
  }
  map.closest = ClosestPair(map.places);
  map.furthest = FurthestPair(map.places);
  return map;
}

}  // namespace hearth::analytics
