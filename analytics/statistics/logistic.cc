#include "analytics/statistics/logistic.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace hearth::analytics {
namespace {

constexpr int kMostNewtonSteps = 30;
// Far from the answer a whole step can overshoot it.
constexpr double kLongestNewtonStep = 1.5;
// The error after a step is about the square of the step.
constexpr double kLastNewtonStep = 0.2;

}  // namespace

double Trials::LogOdds(std::span<const double> weights) const {
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += values[i] * weights[indexes[i]];
  return sum;
}

std::vector<double> FitLogistic(std::span<const Trials> rows, const Prior& prior) {
  std::vector<double> fitted = prior.mean;
  if (rows.empty()) return fitted;
  const Eigen::Index count = std::ssize(fitted);
  Eigen::Map<Eigen::VectorXd> weights(fitted.data(), count);
  const Eigen::VectorXd mean = weights;
  const Eigen::VectorXd precision =
      Eigen::Map<const Eigen::ArrayXd>(prior.spread.data(), count).square().inverse();
  for (int turn = 0; turn < kMostNewtonSteps; ++turn) {
    Eigen::VectorXd slope = precision.cwiseProduct(mean - weights);
    Eigen::MatrixXd curvature = precision.asDiagonal();  // Only its lower half is filled in.
    for (const Trials& row : rows) {
      const double chance = 1 / (1 + std::exp(-row.LogOdds(fitted)));
      const double surprise = row.successes - row.count * chance;
      const double variance = row.count * chance * (1 - chance);
      for (int i = 0; i < row.size; ++i) {
        slope[row.indexes[i]] += surprise * row.values[i];
        double* column = curvature.col(row.indexes[i]).data();
        const double scale = variance * row.values[i];
        for (int j = i; j < row.size; ++j) column[row.indexes[j]] += scale * row.values[j];
      }
    }
    const Eigen::VectorXd step = curvature.llt().solve(slope);
    const double length = step.cwiseAbs().maxCoeff();
    weights += step / std::max(1.0, length / kLongestNewtonStep);
    if (length < kLastNewtonStep) break;
  }
  return fitted;
}

}  // namespace hearth::analytics
