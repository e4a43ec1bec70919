#include "analytics/cohorts/kmeans.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace hearth::analytics {
namespace {

constexpr int kMostRounds = 100;
// Starts compete on a sample of this size, and only the winner is refined on every point.
constexpr size_t kStartSample = 1000;

// In a small fleet local optima are far apart, and landing in another would reshuffle the cohorts
// from one day to the next. Starts are cheap there.
size_t StartsFor(size_t points) { return std::clamp<size_t>(3000 / points, 5, 40); }

// Arthur and Vassilvitskii: each centroid is drawn by its squared distance from those before.
Matrix SeedCentroids(const Matrix& points, int k, std::mt19937_64& random) {
  Matrix centroids;
  std::vector<double> weights(points.rows(), 1);
  for (int c = 0; c < k; ++c) {
    double rest = std::generate_canonical<double, 53>(random) *
                  std::accumulate(weights.begin(), weights.end(), 0.0);
    size_t chosen = 0;
    for (; chosen + 1 < points.rows() && rest >= weights[chosen]; ++chosen) rest -= weights[chosen];
    centroids.Append(points[chosen]);
    for (size_t i = 0; i < points.rows(); ++i) {
      const double squared = SquaredDistance(points[i], points[chosen]);
      weights[i] = c == 0 ? squared : std::min(weights[i], squared);
    }
  }
  return centroids;
}

struct TwoNearest {
  int cluster = 0;
  double first = std::numeric_limits<double>::infinity();  // Squared.
  double second = std::numeric_limits<double>::infinity();

  TwoNearest(const Matrix& centroids, std::span<const double> point) {
    const int k = static_cast<int>(centroids.rows());
    for (int c = 0; c < k; ++c) {
      const double squared = SquaredDistance(centroids[c], point);
      second = std::min(second, std::max(first, squared));
      cluster = squared < first ? c : cluster;
      first = std::min(first, squared);
    }
  }
};

// A cluster without points keeps its centroid.
void SetToMeans(const Matrix& points, std::span<const int> labels, Matrix& centroids) {
  const std::vector<int> sizes = ClusterSizes(labels, centroids.rows());
  for (size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] > 0) std::ranges::fill(centroids[c], 0);
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::span<double> centroid = centroids[labels[i]];
    const double weight = 1.0 / sizes[labels[i]];
    for (size_t d = 0; d < centroid.size(); ++d) centroid[d] += weight * points[i][d];
  }
}

// Moves each point to the cluster where it adds least to the inertia, counting the pull that it has
// on both centroids. Returns whether any moved.
bool MovePoints(const Matrix& points, std::vector<int>& labels, Matrix& centroids) {
  // Rounding must not pass a point back and forth.
  constexpr double kLeastGain = 1e-12;
  std::vector<int> sizes = ClusterSizes(labels, centroids.rows());
  bool moved = false;
  for (size_t i = 0; i < labels.size(); ++i) {
    const int from = labels[i];
    if (sizes[from] == 1) continue;
    const std::span<const double> point = points[i];
    int to = from;
    double least =
        SquaredDistance(point, centroids[from]) * sizes[from] / (sizes[from] - 1) - kLeastGain;
    for (int c = 0; c < std::ssize(sizes); ++c) {
      if (c == from) continue;
      const double cost = SquaredDistance(point, centroids[c]) * sizes[c] / (sizes[c] + 1);
      if (cost < least) {
        least = cost;
        to = c;
      }
    }
    if (to == from) continue;
    --sizes[from];
    ++sizes[to];
    for (size_t d = 0; d < point.size(); ++d) {
      centroids[from][d] -= (point[d] - centroids[from][d]) / sizes[from];
      centroids[to][d] += (point[d] - centroids[to][d]) / sizes[to];
    }
    labels[i] = to;
    moved = true;
  }
  return moved;
}

// Hartigan's method. It stops only where Lloyd's would, but among a few dozen points it escapes
// many of the poor optima that hold Lloyd's.
Matrix RefineCentroids(const Matrix& points, Matrix centroids) {
  std::vector<int> labels = NearestCentroids(centroids, points);
  SetToMeans(points, labels, centroids);
  for (int round = 0; round < kMostRounds; ++round) {
    if (!MovePoints(points, labels, centroids)) break;
  }
  return centroids;
}

}  // namespace

Nearest NearestCentroid(const Matrix& centroids, std::span<const double> point) {
  const TwoNearest two(centroids, point);
  return {two.cluster, two.second > 0 ? 1 - std::sqrt(two.first / two.second) : 0};
}

std::vector<int> NearestCentroids(const Matrix& centroids, const Matrix& points) {
  std::vector<int> labels(points.rows());
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = TwoNearest(centroids, points[i]).cluster;
  return labels;
}

Matrix KMeans(const Matrix& points, int k) {
  const Matrix sample = points.Rows(SampleOf(points.rows(), kStartSample));
  std::mt19937_64 random(1);
  Matrix best;
  double least = std::numeric_limits<double>::infinity();
  for (size_t start = 0; start < StartsFor(sample.rows()); ++start) {
    Matrix centroids = RefineCentroids(sample, SeedCentroids(sample, k, random));
    if (const double inertia = Inertia(centroids, sample); inertia < least) {
      least = inertia;
      best = std::move(centroids);
    }
  }
  return RefineCentroids(points, std::move(best));
}

double Inertia(const Matrix& centroids, const Matrix& points) {
  double sum = 0;
  for (size_t i = 0; i < points.rows(); ++i) sum += TwoNearest(centroids, points[i]).first;
  return sum;
}

std::vector<int> ClusterSizes(std::span<const int> labels, size_t k) {
  std::vector<int> sizes(k);
  for (const int label : labels) ++sizes[label];
  return sizes;
}

}  // namespace hearth::analytics
