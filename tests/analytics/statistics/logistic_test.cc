#include "analytics/statistics/logistic.h"

#include <gtest/gtest.h>

#include <cmath>

namespace hearth::analytics {
namespace {

// Feature 0 is a constant, and feature 1 tells two groups apart.
Trials Group(bool second, float count, float successes) {
  Trials row{.count = count, .successes = successes};
  row.Add(0, 1);
  if (second) row.Add(1, 1);
  return row;
}

TEST(Logistic, AVaguePriorGivesTheLogOddsOfEachGroup) {
  const std::vector<double> weights = FitLogistic(
      std::vector{Group(false, 1000, 200), Group(true, 1000, 900)}, {{0, 0}, {100, 100}});
  EXPECT_NEAR(weights[0], std::log(0.25), 0.03);
  EXPECT_NEAR(weights[1], std::log(36), 0.03);
}

TEST(Logistic, ThePriorHoldsWhatTheDataCannotSettle) {
  const std::vector<double> weights =
      FitLogistic(std::vector{Group(false, 1000, 1000)}, {{-8, 2}, {1, 1}});
  // Where the pull of the data equals that of the prior.
  EXPECT_NEAR(1000 / (1 + std::exp(weights[0])), weights[0] + 8, 0.3);
  EXPECT_EQ(weights[1], 2);
}

}  // namespace
}  // namespace hearth::analytics
