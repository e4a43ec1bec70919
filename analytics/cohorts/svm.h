// A linear support vector machine for a few features.
#pragma once

#include <span>
#include <vector>

#include "analytics/cohorts/matrix.h"

namespace hearth::analytics {

// Trains one class against the rest (squared hinge loss, C = 1, with an intercept), and returns the
// predicted label of each row of `test`. There must be a row to train on.
std::vector<int> ClassifyBySvm(const Matrix& training, std::span<const int> labels,
                               const Matrix& test);

}  // namespace hearth::analytics
