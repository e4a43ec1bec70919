#include "analytics/embedding/points.h"

#include <Eigen/Core>
#include <algorithm>

namespace hearth::analytics {

Layout FitToUnitSquare(Layout layout) {
  if (layout.size() == 0) return layout;
  const auto [left, right] = std::ranges::minmax(layout.x);
  const auto [bottom, top] = std::ranges::minmax(layout.y);
  const float extent = std::max({right - left, top - bottom, 1e-20f});
  const auto fit = [extent](std::vector<float>& axis, float middle) {
    for (float& value : axis) value = std::clamp(0.5f + (value - middle) / extent, 0.0f, 1.0f);
  };
  fit(layout.x, (left + right) / 2);
  fit(layout.y, (bottom + top) / 2);
  return layout;
}

Layout PrincipalPlane(const Points& points) {
  // Only a starting position is needed, so a few rounds of power iteration will do.
  constexpr int kRounds = 24;
  if (points.size() == 0) return {};
  Eigen::MatrixXf rest =
      Eigen::MatrixXf::Map(points.values.data(), static_cast<Eigen::Index>(points.dimensions),
                           static_cast<Eigen::Index>(points.size()));
  const Eigen::VectorXf mean = rest.rowwise().mean();
  rest.colwise() -= mean;
  Layout layout;
  for (std::vector<float>* axis : {&layout.x, &layout.y}) {
    Eigen::VectorXf direction = Eigen::VectorXf::LinSpaced(rest.rows(), 1, 2);
    Eigen::VectorXf scores = rest.transpose() * direction;
    for (int round = 0; round < kRounds; ++round) {
      direction = (rest * scores).normalized();
      scores = rest.transpose() * direction;
    }
    rest -= direction * scores.transpose();
    axis->assign(scores.begin(), scores.end());
  }
  return layout;
}

}  // namespace hearth::analytics
