#include "analytics/cohorts/cohort_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analytics/cohorts/confusion.h"
#include "analytics/cohorts/som.h"

namespace hearth::analytics {
namespace {

// More cohorts must raise the Silhouette by this much. Without it the choice, and with it the
// names, would flicker between refits.
constexpr double kSilhouetteGain = 0.05;
// In a small fleet, by three standard errors, given how far one resident's Silhouette varies.
constexpr double kSilhouetteSpread = 0.2;

double GainOfMoreCohorts(size_t residents) {
  return std::max(kSilhouetteGain, 3 * kSilhouetteSpread / std::sqrt(residents));
}

// A cohort should average this many residents.
constexpr size_t kResidentsPerCohort = 4;
// How often outliers are set aside before the fit is taken as it is.
constexpr int kOutlierRounds = 3;

// Anything smaller is an odd home or two, and not a cohort.
int SmallestCohort(size_t residents) { return std::max(2, static_cast<int>(residents / 200)); }

CohortTrial TryCohorts(const Matrix& points, int k) {
  CohortTrial trial{.centroids = KMeans(points, k)};
  const std::vector<int> labels = NearestCentroids(trial.centroids, points);
  trial.validity = ValidityOf(points, labels, k);
  trial.smallest = std::ranges::min(ClusterSizes(labels, k));
  return trial;
}

std::optional<CohortFit> FitRows(const Matrix& all_features, std::vector<size_t> rows, int k) {
  if (rows.size() < kFewestResidents) return std::nullopt;
  const Matrix features = all_features.Rows(rows);
  CohortFit fit{.rows = std::move(rows)};
  fit.space.scaling = Scaling::Fit(features);
  fit.components = PrincipalComponents(fit.space.scaling.Apply(features));
  if (fit.components.kept.empty()) return std::nullopt;
  fit.space.axes = fit.components.axes;
  fit.points = fit.space.Project(features);

  const int most = std::min(kMostCohorts, static_cast<int>(fit.rows.size() / kResidentsPerCohort));
  for (int count = k > 0 ? k : kFewestCohorts; count <= (k > 0 ? k : most); ++count) {
    const CohortTrial& trial = fit.trials.emplace_back(TryCohorts(fit.points, count));
    const bool better =
        fit.space.centroids.rows() == 0 ||
        trial.validity.silhouette > fit.validity.silhouette + GainOfMoreCohorts(fit.points.rows());
    if (better && trial.smallest > 0) {
      fit.space.centroids = trial.centroids;
      fit.validity = trial.validity;
    }
  }
  if (fit.space.centroids.rows() == 0) return std::nullopt;
  return fit;
}

std::vector<size_t> RowsInRealCohorts(const CohortFit& fit) {
  const std::vector<int> labels = NearestCentroids(fit.space.centroids, fit.points);
  const std::vector<int> sizes = ClusterSizes(labels, fit.space.centroids.rows());
  std::vector<size_t> rows;
  for (size_t i = 0; i < labels.size(); ++i) {
    if (sizes[labels[i]] >= SmallestCohort(labels.size())) rows.push_back(fit.rows[i]);
  }
  return rows;
}

}  // namespace

std::vector<double> CohortSpace::Project(std::span<const double> features) const {
  const std::vector<double> scores = scaling.Apply(features);
  std::vector<double> point(axes.rows());
  for (size_t c = 0; c < point.size(); ++c) {
    point[c] = std::inner_product(scores.begin(), scores.end(), axes[c].begin(), 0.0);
  }
  return point;
}

Matrix CohortSpace::Project(const Matrix& features) const {
  Matrix points;
  for (size_t row = 0; row < features.rows(); ++row) points.Append(Project(features[row]));
  return points;
}

std::optional<CohortFit> FitCohorts(const Matrix& features, int k) {
  std::optional<CohortFit> fit = FitRows(features, SampleOf(features.rows(), features.rows()), k);
  for (int round = 0; fit && round < kOutlierRounds; ++round) {
    std::vector<size_t> rows = RowsInRealCohorts(*fit);
    if (rows.size() == fit->rows.size()) break;
    std::optional<CohortFit> without = FitRows(features, std::move(rows), k);
    if (!without) break;
    fit = std::move(without);
  }
  return fit;
}

Matrix SomCentroids(const CohortFit& fit) {
  return TrainSom(fit.points, PlanSom(fit.points, static_cast<int>(fit.space.centroids.rows())));
}

std::optional<Repeatability> RepeatabilityOf(const Matrix& training, const Matrix& test, int k) {
  const std::optional<CohortFit> fit = FitCohorts(training, k);
  if (!fit) return std::nullopt;
  const Matrix seen = fit->space.Project(training);
  const Matrix unseen = fit->space.Project(test);
  const auto share_alike = [&](const Matrix& centroids) {
    return Confusion(NearestCentroids(centroids, seen), k, NearestCentroids(centroids, unseen), k)
        .Accuracy();
  };
  return Repeatability{share_alike(fit->space.centroids), share_alike(SomCentroids(*fit))};
}

}  // namespace hearth::analytics
