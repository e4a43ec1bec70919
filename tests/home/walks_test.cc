#include "home/interpreter/walks.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hearth {
namespace {

// A place's letter, where D is the outside door, and the seconds since the firing before.
using Firings = std::vector<std::pair<char, int>>;
constexpr int kAnHour = 3600;

// The number of walks, in a home whose places were `known` two hours before.
int WalksIn(const Firings& firings, std::string_view known = "abc") {
  Walks walks;
  absl::Time time = absl::UnixEpoch();
  for (const char place : known) walks.Step(place, false, time += absl::Seconds(30));
  time += absl::Hours(2);
  int count = 0;
  for (const auto& [place, gap] : firings) {
    count += walks.Step(place, place == 'D', time += absl::Seconds(gap)) ? 1 : 0;
  }
  return count;
}

TEST(Walks, ThreePlacesAreAWalkAtAnyPace) {
  EXPECT_EQ(WalksIn({{'a', 0}, {'b', 1}, {'c', 1}}), 1);
  EXPECT_EQ(WalksIn({{'a', 0}, {'b', kAnHour}, {'c', kAnHour}}), 1);
}

TEST(Walks, TwoPlacesNeedAWalkersPaceAndAThirdFiring) {
  EXPECT_EQ(WalksIn({{'a', 0}, {'b', 20}, {'a', 120}}), 1);
  EXPECT_EQ(WalksIn({{'a', 0}, {'b', 20}}), 0);
  EXPECT_EQ(WalksIn({{'a', 0}, {'b', 900}, {'a', 900}, {'b', 900}}), 0);
}

TEST(Walks, ComingHomeIsOneAndADoorThatFlipsIsNot) {
  EXPECT_EQ(WalksIn({{'D', 0}, {'a', 2}}), 1);
  EXPECT_EQ(WalksIn({{'D', 0}, {'D', 40}}), 1);
  EXPECT_EQ(WalksIn({{'D', 0}, {'D', 1}, {'D', kAnHour}, {'a', kAnHour}}), 0);
}

TEST(Walks, TwoSensorsThatSeeOneSpotShowNone) {
  Firings stirs;
  for (int stir = 0; stir < 50; ++stir) {
    stirs.insert(stirs.end(), {{'a', 60 + 40 * (stir % 7)}, {'b', 1 + stir % 20}});
  }
  EXPECT_EQ(WalksIn(stirs), 0);
  // Only the step from the other place to this spot.
  EXPECT_EQ(WalksIn(stirs, "ab"), 1);
}

TEST(Walks, TwoSensorsThatFireAtRandomSeldomShowOneInHalfADay) {
  std::mt19937 random(1);
  std::exponential_distribution gap(1.0 / kAnHour);
  int fooled = 0;
  for (int trial = 0; trial < 200; ++trial) {
    Firings firings;
    for (int i = 0; i < 12; ++i) {
      firings.emplace_back(random() % 2 == 0 ? 'a' : 'b', static_cast<int>(gap(random)));
    }
    fooled += WalksIn(firings) > 0 ? 1 : 0;
  }
  EXPECT_LE(fooled, 12);
}

TEST(Walks, AHomeWithFewPlacesShowsWhatItCan) {
  EXPECT_EQ(WalksIn({{'a', 0}, {'a', kAnHour}}, "a"), 2);
  EXPECT_EQ(WalksIn({{'a', 0}, {'a', kAnHour}, {'b', kAnHour}}, "ab"), 2);
}

}  // namespace
}  // namespace hearth
