#include "analytics/embedding/trustworthiness.h"

#include <algorithm>

#include "analytics/embedding/neighbours.h"

namespace hearth::analytics {

double Trustworthiness(const Points& points, const Layout& layout, size_t neighbours) {
  constexpr size_t kMostJudged = 2000;
  const size_t count = points.size();
  Points plane{.dimensions = 2};
  std::vector<float> columns(points.values.size());
  for (size_t i = 0; i < count; ++i) {
    plane.values.insert(plane.values.end(), {layout.x[i], layout.y[i]});
    for (size_t axis = 0; axis < points.dimensions; ++axis) {
      columns[axis * count + i] = points[i][axis];
    }
  }
  const Neighbours on_map = FindNeighbours(plane, neighbours);

  std::vector<float> distances(count);
  double penalty = 0;
  double judged = 0;
  for (size_t i = 0; i < count; i += (count + kMostJudged - 1) / kMostJudged, ++judged) {
    std::ranges::fill(distances, 0);
    for (size_t axis = 0; axis < points.dimensions; ++axis) {
      const float own = points[i][axis];
      const float* const column = &columns[axis * count];
      for (size_t j = 0; j < count; ++j) distances[j] += (column[j] - own) * (column[j] - own);
    }
    for (size_t k = 0; k < neighbours; ++k) {
      const float reach = distances[on_map.indexes[i * neighbours + k]];
      // The point itself is nearer too, so ranks start at 1.
      int rank = 0;
      for (const float distance : distances) rank += distance < reach;
      penalty += std::max(0, rank - static_cast<int>(neighbours));
    }
  }
  const auto k = static_cast<double>(neighbours);
  return 1 - 2 * penalty / (judged * k * (2 * static_cast<double>(count) - 3 * k - 1));
}

}  // namespace hearth::analytics
