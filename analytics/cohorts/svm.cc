#include "analytics/cohorts/svm.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>

namespace hearth::analytics {
namespace {

// One example in each row, with a 1 at its end for the intercept.
Eigen::MatrixXd WithIntercept(const Matrix& rows, size_t columns) {
  Eigen::MatrixXd examples = Eigen::MatrixXd::Ones(static_cast<Eigen::Index>(rows.rows()),
                                                   static_cast<Eigen::Index>(columns + 1));
  for (Eigen::Index i = 0; i < examples.rows(); ++i) {
    std::ranges::copy(rows[i], examples.row(i).begin());
  }
  return examples;
}

// Minimises |w|^2 / 2 + the sum of max(0, 1 - sign w.x)^2, by Keerthi and DeCoste's finite Newton
// method (2005). While the same examples lie inside the margin that is ridge regression, so each
// step solves one, and the answer is exact once a step leaves that set as it was.
Eigen::VectorXd SvmWeights(const Eigen::MatrixXd& examples, Eigen::MatrixXd gram,
                           const Eigen::ArrayXd& signs) {
  // Ten are usual. The limits only stop rounding from passing an example in and out for ever.
  constexpr int kMostSteps = 100;
  constexpr double kShortestStep = 1e-9;
  const Eigen::Index size = examples.cols();
  gram.diagonal().array() += 0.5;
  Eigen::VectorXd sums = examples.transpose() * signs.matrix();
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(size), aim(size), example(size);
  Eigen::ArrayXd shortfalls = Eigen::ArrayXd::Ones(signs.size()), at_aim(signs.size());
  Eigen::Array<bool, Eigen::Dynamic, 1> inside = shortfalls > 0;
  Eigen::LLT<Eigen::MatrixXd> solver(size);
  for (int step = 0; step < kMostSteps; ++step) {
    aim = solver.compute(gram).solve(sums);
    at_aim.matrix().noalias() = examples * aim;
    at_aim = 1 - signs * at_aim;
    if (((at_aim > 0) == inside).all()) return aim;

    const auto cost = [&](double share) {
      return (weights + share * (aim - weights)).squaredNorm() / 2 +
             (shortfalls + share * (at_aim - shortfalls)).max(0).square().sum();
    };
    double share = 1;
    for (const double before = cost(0); cost(share) >= before; share /= 2) {
      if (share < kShortestStep) return weights;
    }
    weights += share * (aim - weights);
    shortfalls += share * (at_aim - shortfalls);
    for (Eigen::Index i = 0; i < signs.size(); ++i) {
      if ((shortfalls[i] > 0) == inside[i]) continue;
      inside[i] = !inside[i];
      const double change = inside[i] ? 1 : -1;
      for (Eigen::Index a = 0; a < size; ++a) example[a] = examples(i, a);
      // The solver reads only the lower triangle.
      for (Eigen::Index a = 0; a < size; ++a) {
        const double scaled = change * example[a];
        sums[a] += scaled * signs[i];
        for (Eigen::Index b = a; b < size; ++b) gram(b, a) += scaled * example[b];
      }
    }
  }
  return weights;
}

}  // namespace

std::vector<int> ClassifyBySvm(const Matrix& training, std::span<const int> labels,
                               const Matrix& test) {
  std::vector<int> classes;
  for (const int label : labels) {
    if (std::ranges::count(classes, label) == 0) classes.push_back(label);
  }
  const Eigen::MatrixXd examples = WithIntercept(training, training.columns());
  const Eigen::MatrixXd gram = examples.transpose() * examples;
  Eigen::MatrixXd weights(examples.cols(), classes.size());
  Eigen::ArrayXd signs(labels.size());
  for (Eigen::Index c = 0; c < weights.cols(); ++c) {
    for (int i = 0; i < signs.size(); ++i) signs[i] = labels[i] == classes[c] ? 1 : -1;
    weights.col(c) = SvmWeights(examples, gram, signs);
  }
  const Eigen::MatrixXd scores = WithIntercept(test, training.columns()) * weights;
  std::vector<int> predicted(test.rows());
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    Eigen::Index best = 0;
    scores.row(i).maxCoeff(&best);
    predicted[i] = classes[best];
  }
  return predicted;
}

}  // namespace hearth::analytics
