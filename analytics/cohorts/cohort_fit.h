// From residents' features to cohorts: scaling, pruning, PCA, and k-means with the choice of k
// (Fiorini et al., sections 4.3 to 4.5).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analytics/cohorts/kmeans.h"
#include "analytics/cohorts/matrix.h"
#include "analytics/cohorts/pca.h"
#include "analytics/cohorts/scaling.h"
#include "analytics/cohorts/validity.h"

namespace hearth::analytics {

// Below this, any split is as good as another.
inline constexpr size_t kFewestResidents = 8;
inline constexpr int kFewestCohorts = 2;
// More would be of no use to a care team.
inline constexpr int kMostCohorts = 6;

// All that it takes to place a resident.
struct CohortSpace {
  Scaling scaling;
  Matrix axes;
  Matrix centroids;

  std::vector<double> Project(std::span<const double> features) const;
  Matrix Project(const Matrix& features) const;
  Nearest Place(std::span<const double> features) const {
    return NearestCentroid(centroids, Project(features));
  }
};

struct CohortTrial {
  Matrix centroids;
  Validity validity;
  int smallest = 0;
};

struct CohortFit {
  CohortSpace space;
  Components components;
  // The rows that it was fitted on, and their principal components. The rest are outliers, which
  // would each have taken a cohort for themselves.
  std::vector<size_t> rows;
  Matrix points;
  // By rising k. `validity` is that of the chosen one.
  std::vector<CohortTrial> trials;
  Validity validity;
};

// `features` has a row per resident, with NaN for what is missing. `k` is chosen by Silhouette if
// it is 0. There is no fit for too few residents, or for residents who are too alike to split.
std::optional<CohortFit> FitCohorts(const Matrix& features, int k = 0);

// The units of a self-organising map of the same points, one for each cohort.
Matrix SomCentroids(const CohortFit& fit);

// The share of residents whose test days are placed with their training days, by a model that has
// seen only the training days.
struct Repeatability {
  double kmeans = 0;
  double som = 0;
};

std::optional<Repeatability> RepeatabilityOf(const Matrix& training, const Matrix& test, int k);

}  // namespace hearth::analytics
