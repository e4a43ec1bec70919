#include "analytics/statistics/shifts.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace hearth::analytics {
namespace {

constexpr int kDays = 70;
constexpr Window kLastWeek = {.baseline_end = kDays - 7, .first = kDays - 7};

// In each lane, amounts that are about half of their context.
struct Series {
  Series() {
    std::mt19937 dice(1);
    for (int day = 0; day < kDays; ++day) {
      const auto busy = static_cast<float>(60 + dice() % 80);
      const float amount = busy / 2 + static_cast<float>(dice() % 5);
      seen.push_back({1, 1, 1, 1});
      amounts.push_back({amount, amount, amount, amount});
      context.push_back({busy, busy, busy, busy});
    }
  }

  LaneShifts Measure() const {
    return MeasureShifts({seen, amounts, context}, Steadying::kSquareRoot, 0, {&kLastWeek, 1}, 14)
        .front();
  }

  std::vector<Lanes> seen, amounts, context;
};

TEST(Shifts, AreMeasuredInEachLaneAlone) {
  Series series;
  for (int day = kLastWeek.first; day < kDays; ++day) {
    series.amounts[day][1] *= 2;
    series.amounts[day][2] /= 2;
    series.amounts[day][3] = 0;
    series.seen[day][3] = 0;
  }
  const LaneShifts shifts = series.Measure();
  EXPECT_NEAR(shifts.errors[0], 0, 2);
  EXPECT_GT(shifts.errors[1], 6);
  EXPECT_LT(shifts.errors[2], -6);
  EXPECT_EQ(shifts.errors[3], 0);
  EXPECT_FLOAT_EQ(shifts.recent[1], 2 * shifts.recent[0]);
  EXPECT_FLOAT_EQ(shifts.usual[1], shifts.usual[0]);
}

TEST(Shifts, AreExplainedAwayByTheContext) {
  Series series;
  for (int day = kLastWeek.first; day < kDays; ++day) {
    series.amounts[day] = {25, 25, 0, 0};
    series.context[day] = {46, 100, 0, 0};
  }
  const LaneShifts shifts = series.Measure();
  EXPECT_NEAR(shifts.errors[0], 0, 2);
  EXPECT_LT(shifts.errors[1], -6);
}

}  // namespace
}  // namespace hearth::analytics
