#include "analytics/statistics/waits.h"

#include <gtest/gtest.h>

#include <vector>

namespace hearth::analytics {
namespace {

TEST(WaitQuantile, IsThePlainQuantileWhenAllAreComplete) {
  const std::vector<Wait> waits = {{1, true}, {2, true}, {3, true}, {4, true}};
  EXPECT_EQ(WaitQuantile(waits, 0.5), 2);
  EXPECT_EQ(WaitQuantile(waits, 0.9), 4);
  EXPECT_EQ(WaitQuantile({}, 0.5), std::nullopt);
}

TEST(WaitQuantile, AnUnfinishedWaitCountsForAsLongAsItLasted) {
  EXPECT_EQ(WaitQuantile(std::vector<Wait>{{5, true}, {60, false}, {60, false}}, 0.5),
            std::nullopt);
  EXPECT_EQ(WaitQuantile(std::vector<Wait>{{1, false}, {1, false}, {5, true}}, 0.5), 5);
  // One that stops as another completes was still waiting then, whichever is listed first.
  EXPECT_EQ(WaitQuantile(std::vector<Wait>{{5, false}, {5, true}, {9, true}}, 0.5), 9);
}

}  // namespace
}  // namespace hearth::analytics
