// K-means, and placing a point by its nearest centroid.
#pragma once

#include <span>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

struct Nearest {
  int cluster = 0;
  // How much nearer it is than the next one, from 0 (equal) to 1.
  double margin = 0;
};

Nearest NearestCentroid(const Matrix& centroids, std::span<const double> point);
std::vector<int> NearestCentroids(const Matrix& centroids, const Matrix& points);

// The best of many seeded k-means++ starts. There is at least one point.
Matrix KMeans(const Matrix& points, int k);

// The sum of squared distances to the nearest centroid.
double Inertia(const Matrix& centroids, const Matrix& points);

std::vector<int> ClusterSizes(std::span<const int> labels, size_t k);

}  // namespace hearth::analytics
