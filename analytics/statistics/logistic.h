// Logistic regression with a normal prior on each weight, for rows that have few features each.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace hearth::analytics {

// Trials that had the same features.
struct Trials {
  static constexpr int kMostFeatures = 10;

  // In the order of their indexes.
  void Add(int index, double value) {
    indexes[size] = static_cast<uint16_t>(index);
    values[size++] = static_cast<float>(value);
  }
  double LogOdds(std::span<const double> weights) const;

  float count = 1;
  float successes = 0;
  int size = 0;
  std::array<uint16_t, kMostFeatures> indexes{};
  std::array<float, kMostFeatures> values{};
};

struct Prior {
  std::vector<double> mean;
  std::vector<double> spread;  // Standard deviations, above zero.
};

// The most probable weights, by Newton's method, to within a few hundredths.
std::vector<double> FitLogistic(std::span<const Trials> rows, const Prior& prior);

}  // namespace hearth::analytics
