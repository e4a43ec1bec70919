#include "alerting/behaviour/cohorts/named_cohorts.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/analytics/cohorts/made_fleet.h"

namespace hearth::alerting {
namespace {

using analytics::kNightScope;
using analytics::MadeFleet;
using analytics::Matrix;

std::string NameOf(const NamedCohorts& cohorts, std::span<const double> features) {
  return cohorts.names[cohorts.fit.space.Place(features).cluster];
}

TEST(NamedCohorts, KeepTheirNamesAcrossRefitsOfChangingFleets) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    Matrix fleet = MadeFleet(16 + seed, 12, 1, seed);
    for (size_t i = seed % 2; i < fleet.rows(); i += 2) {
      for (double& value : fleet[i]) value *= 3;
    }
    const NamedCohorts cohorts = FitNamedCohorts(kNightScope, fleet).value();
    EXPECT_EQ(NameOf(cohorts, fleet[seed % 2]), "restless nights");
    EXPECT_EQ(NameOf(cohorts, fleet[1 - seed % 2]), "quiet nights");
  }
}

TEST(NamedCohorts, AreNamedForTheirRoomWhenEquallyBusy) {
  // The night's features take the three rooms in turn.
  const Matrix fleet = MadeFleet(60, 12, 3);
  const NamedCohorts cohorts = FitNamedCohorts(kNightScope, fleet).value();
  EXPECT_EQ(NameOf(cohorts, fleet[0]), "more bedroom use at night");
  EXPECT_EQ(NameOf(cohorts, fleet[1]), "more bathroom use at night");
  EXPECT_EQ(NameOf(cohorts, fleet[2]), "more lounge use at night");
}

TEST(NamedCohorts, AreRestlessByTheirActivationsAndNotByTheirScores) {
  // The even residents use the bathroom ten times as much, and the other rooms a third as much.
  Matrix fleet = MadeFleet(60, 12, 1);
  for (size_t i = 0; i < fleet.rows(); i += 2) {
    for (size_t f = 0; f < fleet.columns(); ++f) fleet[i][f] *= f % 3 == 1 ? 10 : 0.3;
  }
  const NamedCohorts cohorts = FitNamedCohorts(kNightScope, fleet).value();
  EXPECT_EQ(NameOf(cohorts, fleet[0]), "restless nights");
  EXPECT_EQ(NameOf(cohorts, fleet[1]), "quiet nights");
}

TEST(NamedCohorts, NeverShareAName) {
  for (const analytics::ModelScope& scope : analytics::kModelScopes) {
    const Matrix fleet = MadeFleet(60, scope.Columns().size(), 1);
    const std::vector<std::string> names = FitNamedCohorts(scope, fleet, 6).value().names;
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), 6) << scope.name;
  }
}

}  // namespace
}  // namespace hearth::alerting
