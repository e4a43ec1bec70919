#include "analytics/cohorts/pca.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace hearth::analytics {
namespace {

Matrix CovarianceOf(const Matrix& scores) {
  const size_t columns = scores.columns();
  const double weight = 1.0 / static_cast<double>(scores.rows() - 1);
  Matrix covariance(columns, columns);
  for (size_t row = 0; row < scores.rows(); ++row) {
    const std::span<const double> x = scores[row];
    for (size_t a = 0; a < columns; ++a) {
      const std::span<double> sums = covariance[a];
      const double factor = x[a] * weight;
      for (size_t b = 0; b < columns; ++b) sums[b] += factor * x[b];
    }
  }
  return covariance;
}

std::vector<size_t> PruneCorrelated(const Matrix& covariance) {
  std::vector<size_t> kept;
  for (size_t a = 0; a < covariance.rows(); ++a) {
    const auto repeats = [&](size_t b) {
      return std::abs(covariance[a][b]) >
             kMostCorrelation * std::sqrt(covariance[a][a] * covariance[b][b]);
    };
    if (covariance[a][a] > 0 && std::none_of(kept.begin(), kept.end(), repeats)) kept.push_back(a);
  }
  return kept;
}

}  // namespace

double Components::ExplainedVariance() const {
  const std::span explained = std::span(eigenvalues).first(axes.rows());
  return std::accumulate(explained.begin(), explained.end(), 0.0) /
         std::accumulate(eigenvalues.begin(), eigenvalues.end(), 0.0);
}

Components PrincipalComponents(const Matrix& scores) {
  const Matrix covariance = CovarianceOf(scores);
  Components result{.kept = PruneCorrelated(covariance)};
  if (result.kept.empty()) return result;

  const auto size = static_cast<Eigen::Index>(result.kept.size());
  const Matrix pruned = covariance.Rows(result.kept).Columns(result.kept);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::MatrixXd::Map(pruned.values().data(), size, size)));
  for (Eigen::Index c = size - 1; c >= 0; --c) {
    const double eigenvalue = solver.eigenvalues()(c);
    result.eigenvalues.push_back(eigenvalue);
    if (eigenvalue <= 1 && result.axes.rows() > 0) continue;
    // An eigenvector's sign is arbitrary. Fixing it keeps the map from flipping between refits.
    const auto weights = solver.eigenvectors().col(c);
    const double sign = weights(0) < 0 ? -1 : 1;
    std::vector<double> axis(scores.columns());
    for (Eigen::Index i = 0; i < size; ++i) axis[result.kept[i]] = sign * weights(i);
    result.axes.Append(axis);
  }
  return result;
}

}  // namespace hearth::analytics
