#include "analytics/cohorts/features.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "analytics/cohorts/activity_level.h"
#include "analytics/cohorts/learning_size.h"

namespace hearth::analytics {
namespace {

TEST(TimeBetweenEvents, FollowsEquationOne) {
  // ((30 - 0) / 2 + (70 - 10) / 2 + (150 - 30) / 2) / 5
  EXPECT_DOUBLE_EQ(TimeBetweenEvents(std::vector<double>{0, 10, 30, 70, 150}, kNight), 21);
  EXPECT_DOUBLE_EQ(TimeBetweenEvents(std::vector<double>{0, 10, 30}, kNight), 5);
}

TEST(TimeBetweenEvents, IsLongestForTheQuietestRoom) {
  constexpr double kWholeNight = 7 * 3600;
  EXPECT_EQ(TimeBetweenEvents({}, kNight), kWholeNight);
  EXPECT_GT(TimeBetweenEvents(std::vector<double>{1, 2}, kNight),
            TimeBetweenEvents(std::vector<double>{0, 0, kWholeNight, kWholeNight}, kNight));
}

TEST(Features, AreMeansAndDeviationsOfWhatWasObserved) {
  std::vector<DayReadings> days(4);
  for (int day = 0; day < 3; ++day) days[day][1][2] = {2.0 * day, 60};
  days[0][0][0] = {5, 5};
  const Features features = FeaturesOf(days);
  const auto at = [&](Statistic statistic) { return features[Feature{statistic, 1, 2}.index()]; };
  EXPECT_EQ(at(Statistic::kBusynessMean), 2);
  EXPECT_EQ(at(Statistic::kBusynessDeviation), 2);
  EXPECT_EQ(at(Statistic::kGapMean), 60);
  EXPECT_EQ(at(Statistic::kGapDeviation), 0);
  EXPECT_TRUE(std::isnan(features[0]));
}

TEST(Features, ModelsHaveThePapersNumbers) {
  std::vector<size_t> counts;
  counts.reserve(kModelScopes.size());
  for (const ModelScope& scope : kModelScopes) counts.push_back(scope.Columns().size());
  EXPECT_EQ(counts, (std::vector<size_t>{12, 84, 28, 28, 28}));
}

TEST(Features, TestDaysAreUnseen) {
  for (const auto& [count, training, test] : {std::array<size_t, 3>{84, 55, 23}, {30, 21, 9}}) {
    std::vector<DayReadings> days(count);
    for (size_t i = 0; i < count; ++i) days[i][0][0].busyness = static_cast<double>(i);
    const DaySplit split = SplitForRepeatability(days);
    std::set<double> distinct;
    for (const DayReadings& day : split.training) distinct.insert(day[0][0].busyness);
    for (const DayReadings& day : split.test) distinct.insert(day[0][0].busyness);
    EXPECT_EQ(split.training.size(), training);
    EXPECT_EQ(split.test.size(), test);
    EXPECT_EQ(distinct.size(), training + test);
  }
}

TEST(ActivityLevels, CompareTheRoomsThatAHomeHas) {
  Matrix fleet(std::vector(5 * kFeatureCount, 24.0), kFeatureCount);
  std::ranges::fill(fleet[0], 6);
  std::ranges::fill(fleet[1], 48);
  for (const size_t column : ModelScope{.room = 2}.Columns()) fleet[2][column] = kMissing;
  const std::vector<ActivityLevel> levels = ActivityLevels(fleet);
  EXPECT_TRUE(levels[0].IsSedentary());
  EXPECT_TRUE(levels[1].IsActive());
  EXPECT_EQ(levels[2].per_hour, 14);
  EXPECT_EQ(levels[2].relative, 1);
  EXPECT_EQ(levels[3].per_hour, 21);
}

std::vector<DayReadings> DaysWithBusyness(const auto& busyness) {
  std::vector<DayReadings> days(22);
  for (DayReadings& day : days) {
    for (int room = 0; room < kModelRooms; ++room) {
      for (int time = 0; time < kTimesOfDay; ++time) {
        const double count = busyness(room, time);
        day[room][time] = {count, count < 3 ? TimeBetweenEvents({}, time) : 60};
      }
    }
  }
  return days;
}

TEST(LearningScores, ArePerfectForAClockworkResident) {
  const auto days = DaysWithBusyness([](int room, int time) { return time >> room & 1 ? 40 : 5; });
  for (const double score : LearningScores(days, kLearningSizes[0])) EXPECT_NEAR(score, 1, 1e-9);
}

TEST(LearningScores, LearnNothingFromThePeriodsLength) {
  std::mt19937 random(1);
  const auto days = DaysWithBusyness([&](int, int) { return random() % 3; });
  for (const double score : LearningScores(days, kLearningSizes[0])) EXPECT_LT(score, 0.35);
}

}  // namespace
}  // namespace hearth::analytics
