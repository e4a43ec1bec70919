#include "analytics/routines/routine_map.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>

#include "analytics/routines/cluster_features.h"
#include "analytics/routines/regularity.h"
#include "tests/value_of.h"

namespace hearth::analytics {
namespace {

using ::testing::Each;
using ::testing::Field;

// Short clusters in the morning and long ones later, within a quarter of an hour after the given
// hours.
RoomDays RoomUsedAt(int days, const std::function<std::vector<int>(int day)>& hours_on) {
  std::mt19937 random(1);
  RoomDays room{.sensors = 1};
  for (int day = 0; day < days; ++day) {
    const size_t begin = room.clusters.size();
    for (const int hour : hours_on(day)) {
      const auto seconds = static_cast<float>((hour < 12 ? 100 : 1000) + random() % 50);
      room.clusters.push_back({hour * 60 + static_cast<int>(random() % 15), seconds, seconds * 50});
      room.activations.push_back(10);
    }
    room.days.push_back({begin, room.clusters.size(), ~DaySlots()});
  }
  return room;
}

DayList DaysFrom(size_t first, size_t count) {
  DayList days(count);
  std::iota(days.begin(), days.end(), first);
  return days;
}

TEST(ClusterFeatures, PutBothSidesOfMidnightTogether) {
  const Points points = ClusterFeatures(
      {.clusters = {{23 * 60 + 45, 60, 1}, {15, 60, 1}, {12 * 60, 600, 9}}, .sensors = 0});
  EXPECT_THAT(points[0], ::testing::ElementsAre(1, 0.5, 0, 0));
  EXPECT_THAT(points[1], ::testing::ElementsAre(1, 0.5, 0, 0));
  EXPECT_THAT(points[2], ::testing::Pointwise(::testing::FloatNear(1e-6), {0.0, 0.5, 1.0, 1.0}));
}

TEST(Blobs, SplitWhereTheDensityDips) {
  const std::vector<Blob> blobs = FindBlobs({{0, 0.02, 1, 0.99, 0.97}, {0, 0.01, 1, 0.98, 1}});
  ASSERT_EQ(blobs.size(), 2);
  EXPECT_EQ(blobs[0].members, (ClusterList{0, 1}));
  EXPECT_EQ(blobs[1].members, (ClusterList{2, 3, 4}));
  EXPECT_GT(blobs[0].outline.front().x, 0.02);
  EXPECT_THAT(blobs[0].outline, Each(Field(&MapPosition::x, ::testing::Lt(0.15))));
}

TEST(Portrait, TakesTheMedianAcrossMidnight) {
  const RoomDays room{.clusters = {{1430, 60}, {1435, 70}, {20, 80}}};
  EXPECT_EQ(Portray(room, {0, 1, 2}).start_minute, 1435);
}

TEST(CountShift, DiscountsAFewHecticDays) {
  const std::vector<int> usual(84, 1);
  EXPECT_LT(MeasureShift(usual, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 15, 15, 15}).z, 2);
  EXPECT_GT(MeasureShift(usual, std::vector(14, 4)).z, 8);
}

TEST(JudgeBlobs, SeesAMealMoveAndLeavesTheOthers) {
  const RoomDays room = RoomUsedAt(56, [](int day) { return std::vector{8, day < 42 ? 17 : 20}; });
  const RoutineMap map = FitRoutineMap(room);
  const auto verdicts = JudgeBlobs(room, map, CompareDays(room, DaysFrom(0, 42), DaysFrom(42, 14)));
  int moved = 0;
  for (size_t blob = 0; blob < verdicts.size(); ++blob) {
    if (map.portraits[blob].start_minute < 12 * 60) {
      EXPECT_EQ(verdicts[blob].change, BlobVerdict::kSteady);
    } else if (verdicts[blob].change == BlobVerdict::kMoved) {
      ++moved;
      EXPECT_EQ(verdicts[ValueOf(verdicts[blob].partner)].partner, blob);
    }
  }
  EXPECT_GE(moved, 2);
}

TEST(Regularity, TellsHabitFromChance) {
  std::mt19937 random(2);
  const auto any_hour = [&] { return static_cast<int>(random() % 24); };
  const RoomDays habit = RoomUsedAt(30, [](int) { return std::vector{8, 12, 18}; });
  const RoomDays chance = RoomUsedAt(30, [&](int) { return std::vector{any_hour(), any_hour()}; });
  EXPECT_GT(Regularity(habit, DaysFrom(0, 30)), 0.95);
  EXPECT_LT(ValueOf(Regularity(chance, DaysFrom(0, 30))), 0.05);
  EXPECT_EQ(Regularity(habit, DaysFrom(0, 2)), std::nullopt);
}

TEST(Radar, CountsLateEveningAndSmallHoursAsNight) {
  const RoomDays room =
      RoomUsedAt(2, [](int day) { return day == 0 ? std::vector{2, 6, 23} : std::vector{22}; });
  const auto radar = Radar(room, {0, 1});
  EXPECT_EQ(radar[kNight].mean(), 1);
  EXPECT_DOUBLE_EQ(radar[kNight].deviation(), std::sqrt(2));
  EXPECT_EQ(radar[1].mean(), 0.5);
  EXPECT_EQ(radar[6].mean(), 0.5);
}

TEST(Dispersion, IsTheChanceOfDifferentBlobs) {
  EXPECT_EQ(Dispersion(std::vector{5, 0}), 0);
  EXPECT_DOUBLE_EQ(ValueOf(Dispersion(std::vector{2, 2})), 2.0 / 3);
}

}  // namespace
}  // namespace hearth::analytics
