#include "analytics/cohorts/cohort_fit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analytics/cohorts/confusion.h"
#include "analytics/statistics/moments.h"
#include "tests/analytics/cohorts/made_fleet.h"
#include "tests/value_of.h"

namespace hearth::analytics {
namespace {

// The adjusted Rand index of the fit against the made groups, for the rows from `first` on.
double Recovery(const Matrix& fleet, size_t groups, size_t first = 0) {
  const CohortFit fit = ValueOf(FitCohorts(fleet));
  const std::vector<int> truth = MadeGroups(fleet.rows(), groups);
  const std::vector<int> found = NearestCentroids(fit.space.centroids, fit.space.Project(fleet));
  return Confusion(std::span(truth).subspan(first), groups, std::span(found).subspan(first),
                   kMostCohorts)
      .AdjustedRand();
}

TEST(FitCohorts, ChoosesTheNumberOfGroups) {
  for (const size_t groups : {2, 3, 4}) {
    for (uint64_t seed = 1; seed <= 3; ++seed) {
      EXPECT_DOUBLE_EQ(Recovery(MadeFleet(40, 28, groups, seed), groups), 1) << groups << seed;
    }
  }
}

TEST(FitCohorts, SamplesALargeFleet) {
  EXPECT_GT(Recovery(MadeFleet(kValiditySample + 500, 12, 3), 3), 0.99);
}

TEST(FitCohorts, TakesAGivenNumber) {
  EXPECT_EQ(ValueOf(FitCohorts(MadeFleet(40, 12, 2), 4)).space.centroids.rows(), 4);
}

TEST(FitCohorts, IsNotSpoiltByAMissingRoom) {
  Matrix fleet = MadeFleet(24, 12, 2);
  for (size_t i = 0; i < 8; ++i) std::fill_n(fleet[i].begin(), 4, kMissing);
  EXPECT_DOUBLE_EQ(Recovery(fleet, 2), 1);
}

TEST(FitCohorts, IsNotSpoiltByAConstantOrAbsentFeature) {
  Matrix fleet = MadeFleet(24, 12, 2);
  for (size_t i = 0; i < fleet.rows(); ++i) {
    fleet[i][0] = 0.1;
    fleet[i][1] = kMissing;
  }
  EXPECT_DOUBLE_EQ(Recovery(fleet, 2), 1);
  EXPECT_GT(ValueOf(FitCohorts(fleet)).components.kept.front(), 1);
}

TEST(FitCohorts, IsNotSpoiltByOneExtremeHome) {
  for (const double extreme : {0.0, 1e9}) {
    for (const size_t features : {12, 84}) {
      Matrix fleet = MadeFleet(20, features, 2);
      std::ranges::fill(fleet[0], extreme);
      EXPECT_DOUBLE_EQ(Recovery(fleet, 2, 1), 1) << extreme << " " << features;
    }
  }
}

TEST(FitCohorts, GivesNoCohortToOneHome) {
  Matrix fleet = MadeFleet(20, 84, 1);
  std::ranges::fill(fleet[7], 1e9);
  const CohortFit fit = ValueOf(FitCohorts(fleet));
  EXPECT_THAT(
      ClusterSizes(NearestCentroids(fit.space.centroids, fit.points), fit.space.centroids.rows()),
      testing::Each(testing::Gt(1)));
  EXPECT_THAT(fit.rows, testing::Not(testing::Contains(7)));
}

TEST(FitCohorts, RefusesTooFewOrIdenticalResidents) {
  EXPECT_FALSE(FitCohorts(Matrix()));
  EXPECT_FALSE(FitCohorts(MadeFleet(kFewestResidents - 1, 12, 2)));
  EXPECT_TRUE(FitCohorts(MadeFleet(kFewestResidents, 12, 2)));
  EXPECT_FALSE(FitCohorts(Matrix(std::vector(240, 3.3), 12)));
}

TEST(Repeatability, TellsGroupsFromNoise) {
  const Repeatability groups =
      ValueOf(RepeatabilityOf(MadeFleet(60, 12, 2, 1), MadeFleet(60, 12, 2, 2), 2));
  EXPECT_EQ(groups.kmeans, 1);
  EXPECT_EQ(groups.som, 1);
  EXPECT_LT(ValueOf(RepeatabilityOf(MadeFleet(60, 12, 1, 1), MadeFleet(60, 12, 1, 2), 2)).kmeans,
            0.7);
}

}  // namespace
}  // namespace hearth::analytics
