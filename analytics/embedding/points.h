// What an embedding takes and gives.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hearth::analytics {

// Points in a space of features, one row after another. Values are finite.
struct Points {
  size_t dimensions = 1;
  std::vector<float> values;

  size_t size() const { return values.size() / dimensions; }
  std::span<const float> operator[](size_t point) const {
    return {values.data() + point * dimensions, dimensions};
  }
};

// The same points on a plane.
struct Layout {
  std::vector<float> x;
  std::vector<float> y;

  size_t size() const { return x.size(); }
};

// Centres a layout in the unit square, as large as fits, on one scale for both axes.
Layout FitToUnitSquare(Layout layout);

// The points' two leading principal components, from which both embeddings start.
Layout PrincipalPlane(const Points& points);

}  // namespace hearth::analytics
