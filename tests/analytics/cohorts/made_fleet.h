// Features of made-up residents in known groups.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Resident `i` is in group `i % groups`, and a group is high in every `groups`-th feature.
inline Matrix MadeFleet(size_t residents, size_t features, size_t groups, uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> noise(0, 0.3);
  Matrix fleet(residents, features);
  for (size_t i = 0; i < residents; ++i) {
    for (size_t f = 0; f < features; ++f) {
      fleet[i][f] = std::exp(3 + (f % groups == i % groups ? 1.3 : 0) + noise(random));
    }
  }
  return fleet;
}

inline std::vector<int> MadeGroups(size_t residents, size_t groups) {
  std::vector<int> labels(residents);
  for (size_t i = 0; i < residents; ++i) labels[i] = static_cast<int>(i % groups);
  return labels;
}

}  // namespace hearth::analytics
