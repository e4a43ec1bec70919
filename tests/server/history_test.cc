#include <random>

#include "analytics/statistics/before_after.h"
#include "hearth/v1/alert.pb.h"
#include "hearth/v1/history.pb.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

TEST(History, ABaselineIsProvisionalFromFourteenDays) {
  TestServer server(Utc("2026-03-01"));
  const auto fleet = SimulatedFleet(1);
  AddFleet(server, fleet);
  SendLive(server, fleet, Utc("2025-12-01"), server.now());
  const auto state = [&](const std::string& date) {
    return Must(server.Call<v1::Baseline, v1::GetBaselineRequest>("resident: '" + fleet[0].Id() +
                                                                  "' date: '" + date + "'"))
        .state();
  };
  EXPECT_EQ(state("2025-12-13"), v1::BASELINE_STATE_LEARNING);
  EXPECT_EQ(state("2025-12-14"), v1::BASELINE_STATE_PROVISIONAL);
  EXPECT_EQ(state(""), v1::BASELINE_STATE_SETTLED);
}

TEST(History, OldDaysGetTheirDetailThoughTheyWereFirstSummarisedWithout) {
  const auto oldest_days = [](bool measures_first) {
    TestServer server;
    server.AddResident("a");
    std::vector<TestServer::Event> events;
    for (int hour = 24 * 100; hour > 0; hour -= 5) {
      for (int minute = 0; minute < 8; ++minute) {
        events.push_back({"Kitchen", server.now() - absl::Hours(hour) + absl::Minutes(minute)});
      }
    }
    server.Send("a", events, /*history=*/true);
    if (measures_first) {
      Must(server.Call<v1::ListDailyMeasuresResponse, v1::ListDailyMeasuresRequest>(
          "resident: 'a'"));
    }
    return Must(
        server.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>("resident: 'a'"));
  };
  const v1::ListDaySummariesResponse days = oldest_days(/*measures_first=*/true);
  EXPECT_GT(days.days(3).rooms(0).clusters_size(), 0);
  EXPECT_EQ(days.DebugString(), oldest_days(/*measures_first=*/false).DebugString());
}

TEST(History, AnInterventionShowsWhatChangedOrThatItIsTooSoon) {
  TestServer server;
  auto fleet = SimulatedFleet(1);
  fleet[0].written = {clients::Change::kNightBathroom, Utc("2026-02-01 12:00")};
  AddFleet(server, fleet);
  SendLive(server, fleet, Utc("2025-12-01"), server.now());
  const auto night_visits = [&](const std::string& date) {
    const auto comparison =
        Must(server.Call<v1::InterventionComparison, v1::CompareInterventionRequest>(
            "resident: '" + fleet[0].Id() + "' date: '" + date + "'"));
    for (const v1::MeasureEffect& effect : comparison.effects()) {
      if (effect.id() == "night_bathroom_visits") return effect;
    }
    throw std::logic_error("no such measure");
  };
  EXPECT_TRUE(night_visits("2026-02-01").clear());
  EXPECT_NEAR(night_visits("2026-02-01").difference(), 3, 1);
  EXPECT_FALSE(night_visits("2026-01-01").clear());
  EXPECT_TRUE(night_visits("2026-02-27").too_few_days());
}

TEST(History, AnAlertsMeasureIsChartedWithTheAlertsOwnUsual) {
  TestServer server(Utc("2026-02-20"));
  auto fleet = SimulatedFleet(1);
  fleet[0].written = {clients::Change::kNightBathroom, Utc("2026-02-10 12:00")};
  AddFleet(server, fleet);
  Must(clients::SendFeed({fleet, {Utc("2026-01-10"), server.now()}}, server.client(),
                         /*history=*/true));
  Must(server.server().Run({.until = server.now()}, server.clock()));
  const auto alerts = Must(server.Call<v1::ListAlertsResponse, v1::ListAlertsRequest>(
      "category: ALERT_CATEGORY_BEHAVIOUR"));
  ASSERT_EQ(alerts.alerts_size(), 1);
  const v1::Evidence& evidence = alerts.alerts(0).evidence(0);
  const auto trends = Must(server.Call<v1::ListDailyMeasuresResponse, v1::ListDailyMeasuresRequest>(
      "resident: '" + fleet[0].Id() + "' days: 28"));
  const auto series =
      std::ranges::find(trends.measures(), alerts.alerts(0).id(), &v1::MeasureSeries::alert);
  ASSERT_NE(series, trends.measures().end());
  EXPECT_EQ(series->label(), evidence.measure());
  EXPECT_EQ(series->usual().typical(), evidence.usual());
  EXPECT_EQ(series->usual().high(), evidence.usual_high());
  const v1::DayValue& raised_on = *evidence.days().rbegin();
  const auto charted = std::ranges::find(series->days(), raised_on.date(), &v1::DayValue::date);
  ASSERT_NE(charted, series->days().end());
  EXPECT_EQ(charted->value(), raised_on.value());
  // No chart learns the changed days as usual.
  for (const v1::MeasureSeries& other : trends.measures()) {
    EXPECT_LT(other.usual().end_date(), evidence.change_date()) << other.id();
  }
}

TEST(History, TheIntervalHoldsItsCoverageWhenDaysResembleTheDayBefore) {
  std::mt19937 random(3);
  std::normal_distribution<double> noise;
  for (const double carried : {0.0, 0.4}) {
    int covered = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> days(56);
      double level = noise(random);
      for (double& day : days) day = level = carried * level + noise(random);
      const auto found =
          analytics::CompareRuns(std::span(days).first(28), std::span(days).last(28));
      covered += found.low < 0 && found.high > 0;
    }
    EXPECT_NEAR(covered, 950, 35) << carried;
  }
}

}  // namespace
}  // namespace hearth::testing
