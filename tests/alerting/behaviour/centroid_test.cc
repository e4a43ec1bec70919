#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "alerting/behaviour/cohorts/readings.h"
#include "alerting/behaviour/evaluate.h"
#include "base/times.h"
#include "tests/alerting/behaviour/made_home.h"

namespace hearth::alerting {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MadeHome TripsChange(int day_of_change, double before, double after) {
  return {.trips = [=](int day) { return day < day_of_change ? before : after; }};
}

v1::LifeEvent VisitorsFrom(absl::Time start) {
  v1::LifeEvent event;
  event.set_kind(v1::LIFE_EVENT_KIND_VISITORS);
  *event.mutable_start_time() = ToProto(start);
  return event;
}

std::vector<Finding> RaisedBy(const std::string& detector, const History& history,
                              std::span<const CohortPlacement> placements = {}) {
  const std::vector<std::string> names = BehaviourDetectorNames();
  std::set<std::string> off(names.begin(), names.end());
  off.erase(detector);
  std::vector<Finding> findings;
  for (const EpisodeStep& step : EvaluateBehaviour({history, placements, {}, off}))
    findings.push_back(step.finding);
  return findings;
}

std::vector<Finding> NightPatterns(const History& history) {
  return RaisedBy("night-centroid", history);
}

TEST(NightCentroid, NamesTheRoomThatMovedWithItsFigures) {
  const std::vector<Finding> findings = NightPatterns(TripsChange(60, 2, 12).Until(67));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].rooms, ElementsAre("Bathroom"));
  EXPECT_EQ(findings[0].subject, "night_activity");
  EXPECT_THAT(findings[0].summary, HasSubstr("The change is clearest in the bathroom."));
  EXPECT_THAT(findings[0].summary, HasSubstr("over the last 7 nights"));
  const v1::Evidence& evidence = findings[0].evidence.at(0);
  EXPECT_EQ(evidence.change_date(), FormatDate(kMadeStart + 60));
  EXPECT_NEAR(evidence.usual(), 6.7, 1);
  EXPECT_GT(evidence.recent(), evidence.usual_high());
  EXPECT_GE(evidence.strength(), 1);
  EXPECT_FALSE(evidence.provisional());
}

TEST(NightCentroid, MarksAShortBaselineAndNeedsTwoWeeks) {
  EXPECT_TRUE(NightPatterns(TripsChange(25, 1, 12).Until(32)).at(0).evidence.at(0).provisional());
  for (const int days : {1, 2, 15}) {
    EXPECT_THAT(NightPatterns(TripsChange(9, 1, 12).Until(days)), IsEmpty());
  }
  EXPECT_THAT(NightPatterns(History{}), IsEmpty());
}

TEST(NightCentroid, IgnoresSteadyNightsAndOneWildOne) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    const MadeHome home{.seed = seed, .trips = [](int day) { return day == 49 ? 40 : 2; }};
    EXPECT_THAT(NightPatterns(home.Until(50)), IsEmpty()) << seed;
  }
}

TEST(NightCentroid, HeedsMasks) {
  const MadeHome home = TripsChange(60, 2, 12);
  const absl::Time change = absl::FromCivil(kMadeStart + 60, absl::UTCTimeZone());
  EXPECT_THAT(NightPatterns(home.Until(67, {VisitorsFrom(change)})), IsEmpty());
}

// A letter a week, up to the history's last day. A capital is a clear margin.
std::vector<Finding> MoveWith(const History& history, std::string_view weeks) {
  std::vector<CohortPlacement> placements;
  for (int i = 0; i < std::ssize(weeks); ++i) {
    placements.push_back({history.days.back().date - 7 * (std::ssize(weeks) - 1 - i),
                          std::tolower(weeks[i]) == 'q' ? "quiet nights" : "restless nights",
                          std::isupper(weeks[i]) ? 0.5 : 0.05});
  }
  return RaisedBy("cohort-move", history, placements);
}

TEST(CohortMove, ReportsOnlyAClearAndLastingMove) {
  const History history = TripsChange(55, 2, 8).Until(80);
  const std::vector<Finding> findings = MoveWith(history, "QQQQQqRRR");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rooms.at(0), "Bathroom");
  EXPECT_THAT(findings[0].summary, HasSubstr("the \"restless nights\" cohort"));
  for (const char* weeks :
       {"", "RRR", "RRRRRRRRR", "QQQQQQQRR", "QQQQQqRrR", "qqqqqqRRR", "QRQRRQRRR", "QQRRR"}) {
    EXPECT_THAT(MoveWith(history, weeks), IsEmpty()) << weeks;
  }
}

TEST(CohortMove, NeedsTheResidentsOwnNightsToChange) {
  EXPECT_THAT(MoveWith(MadeHome().Until(80), "QQQQQqRRR"), IsEmpty());
}

TEST(ReadingOf, ScalesUpWhatWasObservedIfThatIsHalf) {
  const MadeHome home{.seed = 2};
  const auto night_until = [&](int hour) {
    const absl::Time start = absl::FromCivil(kMadeStart + 4, absl::UTCTimeZone());
    const History history = home.Until(5, {VisitorsFrom(start + absl::Hours(hour))});
    return ReadingOf(history, 4, history.FindRoom("Bedroom"), analytics::kNight).busyness;
  };
  const double early = std::ranges::count_if(home.Events(5), [](const Event& event) {
    const absl::CivilHour hour = absl::ToCivilHour(event.time, absl::UTCTimeZone());
    return absl::CivilDay(hour) == kMadeStart + 4 && hour.hour() < 4 && event.sensor == 0;
  });
  ASSERT_GT(early, 0);
  EXPECT_DOUBLE_EQ(night_until(4), early * 7 / 5);
  EXPECT_TRUE(std::isnan(night_until(2)));
}

}  // namespace
}  // namespace hearth::alerting
