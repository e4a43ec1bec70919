#include "analytics/embedding/barnes_hut.h"

#include <algorithm>

namespace hearth::analytics {
namespace {

// A cell acts as one body if its side is under this share of its distance from a group's nearest
// edge. scikit-learn takes 0.5 of the distance from the point itself.
constexpr float kAngle = 0.6;
// Added to the squared distance: q hardly varies over a small cell, however near it is.
constexpr float kSoftness = 0.5;
// A plan holds until the points have moved this far, as a root mean square.
constexpr float kMostDrift = 1.5;
// Far enough that padding feels nothing, and near enough that its forces stay normal floats.
constexpr float kFarAway = 1e6;

}  // namespace

BarnesHut::BarnesHut(size_t count)
    : placed_(count),
      places_{std::vector(PaddedSize(count), kFarAway), std::vector(PaddedSize(count), kFarAway)},
      forces_(places_) {
  for (uint32_t point = 0; point < count; ++point) placed_[point].point = point;
}

void BarnesHut::Plan(const Layout& layout) {
  for (Placed& one : placed_) one = {layout.x[one.point], layout.y[one.point], one.point};
  cells_.clear();
  Split(0, placed_.size());
  bodies_.resize(placed_.size() + cells_.size());
  PlaceBodies(layout);
  lists_.starts.resize(1);
  lists_.entries.clear();
  for (const Cell& cell : cells_) {
    if (cell.IsGroup()) ListBodiesFor(cell);
  }
}

bool BarnesHut::HasMovedSincePlan() const {
  float squares = 0;
  for (size_t i = 0; i < placed_.size(); ++i) {
    const float dx = places_.x[i] - placed_[i].x;
    const float dy = places_.y[i] - placed_[i].y;
    squares += dx * dx + dy * dy;
  }
  return squares > kMostDrift * kMostDrift * static_cast<float>(placed_.size());
}

float BarnesHut::Repel(const Layout& layout, Layout& repulsion) {
  PlaceBodies(layout);
  if (cells_.empty() || HasMovedSincePlan()) Plan(layout);
  const float similarities = TsneRepel(places_, bodies_, lists_, forces_);
  for (size_t i = 0; i < placed_.size(); ++i) {
    repulsion.x[placed_[i].point] = forces_.x[i];
    repulsion.y[placed_[i].point] = forces_.y[i];
  }
  // Each point met itself as well. The reciprocals are approximate, which must not leave nothing.
  const auto count = static_cast<float>(placed_.size());
  return std::max(similarities - count, count / 1024);
}

void BarnesHut::Split(uint32_t begin, uint32_t end) {
  const std::span points(&placed_[begin], end - begin);
  Cell cell{begin, end, 0, points[0].x, points[0].x, points[0].y, points[0].y};
  for (const Placed& one : points) {
    cell.left = std::min(cell.left, one.x);
    cell.right = std::max(cell.right, one.x);
    cell.bottom = std::min(cell.bottom, one.y);
    cell.top = std::max(cell.top, one.y);
  }
  const size_t index = cells_.size();
  cells_.push_back(cell);
  if (!cell.IsGroup()) {
    const uint32_t half = WholeGroupsInHalf(points.size());
    const bool is_wide = cell.right - cell.left > cell.top - cell.bottom;
    std::ranges::nth_element(points, points.begin() + half, {}, is_wide ? &Placed::x : &Placed::y);
    Split(begin, begin + half);
    Split(begin + half, end);
  }
  cells_[index].after = cells_.size();
}

void BarnesHut::PlaceBodies(const Layout& layout) {
  const std::span centres = std::span(bodies_).subspan(placed_.size());
  for (size_t index = cells_.size(); index-- > 0;) {
    const Cell& cell = cells_[index];
    Body sum;
    const auto add = [&sum](const Body& part) {
      sum = {sum.x + part.mass * part.x, sum.y + part.mass * part.y, sum.mass + part.mass};
    };
    if (cell.IsGroup()) {
      for (size_t i = cell.begin; i < cell.end; ++i) {
        const Body point{layout.x[placed_[i].point], layout.y[placed_[i].point], 1};
        places_.x[i] = point.x;
        places_.y[i] = point.y;
        bodies_[i] = point;
        add(point);
      }
    } else {
      add(centres[index + 1]);
      add(centres[cells_[index + 1].after]);
    }
    centres[index] = {sum.x / sum.mass, sum.y / sum.mass, sum.mass};
  }
}

void BarnesHut::ListBodiesFor(const Cell& group) {
  for (uint32_t index = 0; index < cells_.size();) {
    const Cell& cell = cells_[index];
    const uint32_t body = placed_.size() + index;
    const float dx = bodies_[body].x - std::clamp(bodies_[body].x, group.left, group.right);
    const float dy = bodies_[body].y - std::clamp(bodies_[body].y, group.bottom, group.top);
    const float side = std::max(cell.right - cell.left, cell.top - cell.bottom);
    if (side * side < kAngle * kAngle * (kSoftness + dx * dx + dy * dy)) {
      lists_.entries.push_back(body);
      index = cell.after;
      continue;
    }
    if (cell.IsGroup()) {
      for (uint32_t i = cell.begin; i < cell.end; ++i) lists_.entries.push_back(i);
    }
    ++index;
  }
  lists_.starts.push_back(lists_.entries.size());
}

}  // namespace hearth::analytics
