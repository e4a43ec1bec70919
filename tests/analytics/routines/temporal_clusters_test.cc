#include "analytics/routines/temporal_clusters.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <string>

#include "absl/time/civil_time.h"
#include "analytics/routines/kernel_density.h"

namespace hearth::analytics {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

constexpr absl::Time kMidnight = absl::UnixEpoch();
constexpr absl::Duration kOneDay = absl::Hours(24);

void AddBurst(std::vector<absl::Time>& times, absl::Duration start, int count) {
  for (int i = 0; i < count; ++i) times.push_back(kMidnight + start + absl::Seconds(30 * i));
}

TEST(KernelDensity, OneKernelIsHalfAsHighAtOneOverRootTwo) {
  const std::vector<PeakSpan> spans = HalfProminenceSpans(std::vector{50.0}, 10);
  ASSERT_EQ(spans.size(), 1);
  EXPECT_NEAR(spans[0].left, 50 - 10 / std::sqrt(2), 1e-9);
  EXPECT_NEAR(spans[0].right, 50 + 10 / std::sqrt(2), 1e-9);
}

TEST(KernelDensity, AShoulderIsMeasuredFromItsSaddle) {
  // The lone kernel is 100 high, and the saddle at 10 is 100 - 8 * 8.
  const std::vector<PeakSpan> spans = HalfProminenceSpans(std::vector{0.0, 0.0, 18.0}, 10);
  ASSERT_EQ(spans.size(), 2);
  EXPECT_NEAR(spans[1].right, 18 + std::sqrt((100 - 36) / 2.0), 1e-9);
}

TEST(TemporalClusters, FindsBurstsAndDropsNoise) {
  std::vector<absl::Time> times;
  AddBurst(times, absl::Hours(8), 5);
  AddBurst(times, absl::Hours(12), 1);
  AddBurst(times, absl::Hours(15), 2);  // 30 seconds long.
  AddBurst(times, absl::Hours(18), 3);
  EXPECT_THAT(FindTemporalClusters(times, kMidnight, kMidnight + kOneDay),
              ElementsAre(FieldsAre(0, 5, 1800), FieldsAre(8, 11, 600)));
}

TEST(TemporalClusters, CopesWithDaysThatHaveNoSpread) {
  for (const size_t count : {0, 1, 5}) {
    const std::vector<absl::Time> times(count, kMidnight + absl::Hours(9));
    EXPECT_THAT(FindTemporalClusters(times, kMidnight, kMidnight + kOneDay), IsEmpty());
  }
}

TEST(TemporalClusters, ABurstAcrossMidnightBelongsWhollyToItsFirstDay) {
  std::vector<absl::Time> times;
  AddBurst(times, kOneDay - absl::Seconds(20), 4);
  AddBurst(times, kOneDay + absl::Hours(8), 3);
  EXPECT_THAT(FindTemporalClusters(times, kMidnight, kMidnight + kOneDay),
              ElementsAre(FieldsAre(0, 4, 1125)));
  EXPECT_THAT(FindTemporalClusters(times, kMidnight + kOneDay, kMidnight + 2 * kOneDay),
              ElementsAre(FieldsAre(4, 7, 600)));
}

absl::Time LoggedTime(const std::string& text) {
  absl::Time time;
  EXPECT_TRUE(absl::ParseTime("%Y-%m-%d %H:%M:%E*S", text, &time, nullptr)) << text;
  return time;
}

TEST(TemporalClusters, CoverTheLabelledMealsOfARealFlat) {
  std::ifstream events(HEARTH_DATA "/labelled/events.txt");
  if (!events) GTEST_SKIP() << "no real homes";
  std::set<std::pair<absl::Time, std::string>> activations;
  for (std::string date, clock, sensor, value; events >> date >> clock >> sensor >> value;) {
    const bool kitchen = (sensor >= "M001" && sensor <= "M003") || sensor == "M015" ||
                         (sensor >= "D021" && sensor <= "D030");
    if (kitchen && (value == "ON" || value == "OPEN")) {
      activations.emplace(LoggedTime(date + " " + clock), sensor);
    }
  }
  std::vector<absl::Time> times;
  for (const auto& [time, sensor] : activations) times.push_back(time);
  std::vector<TemporalCluster> clusters;
  for (absl::Time day = kMidnight + absl::Floor(times.front() - kMidnight, kOneDay);
       day <= times.back(); day += kOneDay) {
    std::ranges::copy(FindTemporalClusters(times, day, day + kOneDay), back_inserter(clusters));
  }
  // SciPy finds 1,091 on a grid of one second.
  EXPECT_NEAR(clusters.size(), 1091, 0.03 * 1091);

  int meals = 0;
  int covered = 0;
  std::ifstream labels(HEARTH_DATA "/labelled/activities.csv");
  for (std::string start, end, label;
       getline(labels, start, ',') && getline(labels, end, ',') && getline(labels, label);) {
    if (!label.starts_with("Meal_Preparation")) continue;
    ++meals;
    const absl::Time from = LoggedTime(start) - absl::Minutes(5);
    const absl::Time to = LoggedTime(end) + absl::Minutes(5);
    covered += std::ranges::any_of(clusters, [&](const TemporalCluster& cluster) {
      return times[cluster.begin] <= to && times[cluster.end - 1] >= from;
    });
  }
  EXPECT_EQ(meals, 243);
  EXPECT_GE(covered, 241);
  RecordProperty("clusters", static_cast<int>(clusters.size()));
  RecordProperty("meals_covered", covered);
}

}  // namespace
}  // namespace hearth::analytics
