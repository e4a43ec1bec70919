// Small known answers and properties of each step.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "analytics/cohorts/confusion.h"
#include "analytics/cohorts/kmeans.h"
#include "analytics/cohorts/pca.h"
#include "analytics/cohorts/sammon.h"
#include "analytics/cohorts/som.h"
#include "analytics/cohorts/svm.h"
#include "analytics/cohorts/validity.h"
#include "tests/analytics/cohorts/made_fleet.h"

namespace hearth::analytics {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

TEST(Svm, PutsItsBoundaryWhereTheLossIsLeast) {
  // With 0 and 2 inside the margin, and 9 beyond it, the weight is 20/29 and the intercept -16/29.
  const Matrix training({0, 2, 9}, 1);
  const Matrix test({0.799, 0.801}, 1);
  EXPECT_THAT(ClassifyBySvm(training, std::vector{5, 3, 3}, test), ElementsAre(5, 3));
  EXPECT_THAT(ClassifyBySvm(training, std::vector{4, 4, 4}, test), ElementsAre(4, 4));
}

TEST(PrincipalComponents, DropConstantAndCorrelatedColumns) {
  // The columns: a, a constant, -a, and b, whose correlation with a is 0.5.
  const Components components =
      PrincipalComponents(Matrix({1, 0, -1, 1, 0, 0, 0, -1, -1, 0, 1, 0}, 4));
  EXPECT_THAT(components.kept, ElementsAre(0, 3));
  EXPECT_THAT(components.eigenvalues, ElementsAre(DoubleNear(1.5, 1e-12), DoubleNear(0.5, 1e-12)));
  const auto half = DoubleNear(std::sqrt(0.5), 1e-12);
  EXPECT_THAT(components.axes.values(), ElementsAre(half, 0, 0, half));
  EXPECT_NEAR(components.ExplainedVariance(), 0.75, 1e-12);
}

TEST(KMeans, FindsTheMeansOfSeparateGroups) {
  const Matrix points({0, 2, 10, 12, 30, 34}, 1);
  const Matrix centroids = KMeans(points, 3);
  EXPECT_THAT(centroids.values(), UnorderedElementsAre(DoubleNear(1, 1e-9), DoubleNear(11, 1e-9),
                                                       DoubleNear(32, 1e-9)));
  EXPECT_NEAR(Inertia(centroids, points), 12, 1e-9);
}

TEST(KMeans, CopesWithIdenticalPoints) {
  EXPECT_THAT(KMeans(Matrix({4, 4, 4, 4}, 1), 2).values(), ElementsAre(4, 4));
}

TEST(NearestCentroid, HasNoMarginHalfWay) {
  const Matrix centroids({0, 10, 100}, 1);
  EXPECT_EQ(NearestCentroid(centroids, std::vector{5.0}).margin, 0);
  EXPECT_EQ(NearestCentroid(centroids, std::vector{8.0}).cluster, 1);
  EXPECT_EQ(NearestCentroid(centroids, std::vector{8.0}).margin, 0.75);
}

TEST(Som, OrdersItsUnitsAlongTheData) {
  const Matrix points({0, 1, 20, 21, 10, 11}, 1);
  EXPECT_THAT(TrainSom(points, PlanSom(points, 3)).values(),
              ElementsAre(DoubleNear(0.5, 1), DoubleNear(10.5, 1), DoubleNear(20.5, 1)));
}

TEST(Validity, MatchesAWorkedExample) {
  const Matrix points({0, 2, 10}, 1);
  const Validity validity = ValidityOf(points, std::vector{0, 0, 1}, 2);
  EXPECT_DOUBLE_EQ(validity.silhouette, (0.8 + 0.75 + 0) / 3);
  EXPECT_DOUBLE_EQ(validity.dunn, 4);
  EXPECT_EQ(ValidityOf(points, std::vector{0, 0, 0}, 2).silhouette, 0);
}

// The paper's night: all 10 older people in one cohort, with 2 of the 7 with an impairment.
TEST(Confusion, ScoresThePapersNightCohorts) {
  std::vector<int> groups(17, 0);
  std::vector<int> cohorts(17, 1);
  std::fill(groups.begin() + 10, groups.end(), 1);
  std::fill(cohorts.begin() + 12, cohorts.end(), 0);
  const Confusion confusion(groups, 2, cohorts, 2);
  ASSERT_THAT(confusion.BestMatch(), ElementsAre(1, 0));
  const Confusion matched = confusion.Merged(confusion.BestMatch());
  EXPECT_DOUBLE_EQ(matched.Accuracy(), 15.0 / 17);
  EXPECT_DOUBLE_EQ(matched.ChanceAccuracy(), 10.0 / 17);
  EXPECT_DOUBLE_EQ(matched.Sensitivity(0), 1);
  EXPECT_DOUBLE_EQ(matched.Specificity(0), 5.0 / 7);
  EXPECT_DOUBLE_EQ(matched.FMeasure(0), 20.0 / 22);
}

TEST(Confusion, NeverMatchesEveryCohortToTheLargestGroup) {
  const Confusion confusion(std::vector{0, 0, 0, 0, 1}, 2, std::vector{0, 0, 1, 1, 1}, 2);
  EXPECT_THAT(confusion.BestMatch(), ElementsAre(0, 1));
}

TEST(Confusion, AdjustedRandIgnoresNames) {
  const std::vector truth{0, 0, 1, 1};
  EXPECT_DOUBLE_EQ(Confusion(truth, 2, std::vector{1, 1, 0, 0}, 2).AdjustedRand(), 1);
  EXPECT_DOUBLE_EQ(Confusion(truth, 2, std::vector{0, 1, 0, 1}, 2).AdjustedRand(), -0.5);
}

TEST(Sammon, UnfoldsATiltedPlaneAlsoBeyondItsSample) {
  const Matrix flat = MadeFleet(400, 2, 1);
  Matrix points;
  for (size_t i = 0; i < flat.rows(); ++i) {
    points.Append(std::vector{flat[i][0], 0.6 * flat[i][1], 0.8 * flat[i][1]});
  }
  const SammonMap map = Sammon(points);
  EXPECT_LT(map.stress, 1e-6);
  double error = 0;
  for (size_t i = 1; i < flat.rows(); ++i) {
    error +=
        std::abs(Distance(map.places[i], map.places[i - 1]) / Distance(flat[i], flat[i - 1]) - 1);
  }
  EXPECT_LT(error / flat.rows(), 0.01);
}

TEST(Sammon, SimiRunsFromTheClosestPairToTheFurthest) {
  const SammonMap map = Sammon(Matrix({0, 1, 5}, 1));
  EXPECT_NEAR(map.Simi(0, 1), 0, 1e-9);
  EXPECT_NEAR(map.Simi(1, 2), 0.75, 1e-9);
  EXPECT_NEAR(map.Simi(2, 0), 1, 1e-9);
  EXPECT_EQ(map.Simi(2, 2), 0);
}

TEST(Sammon, FindsTheSameExtentAsComparingEveryPair) {
  const SammonMap map = Sammon(MadeFleet(300, 4, 1));
  std::vector<double> distances;
  for (size_t i = 0; i < map.places.rows(); ++i) {
    for (size_t j = 0; j < i; ++j) distances.push_back(Distance(map.places[i], map.places[j]));
  }
  EXPECT_DOUBLE_EQ(map.closest, std::ranges::min(distances));
  EXPECT_DOUBLE_EQ(map.furthest, std::ranges::max(distances));
}

TEST(Sammon, KeepsTwinsTogether) {
  const SammonMap map = Sammon(Matrix({0, 0, 0, 0, 0, 0, 1, 2, 3, 3, 1, 2}, 3));
  EXPECT_LT(Distance(map.places[0], map.places[1]), 1e-3);
  EXPECT_LT(map.stress, 0.01);
}

}  // namespace
}  // namespace hearth::analytics
