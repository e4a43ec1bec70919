#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "alerting/watch/home_watch.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

std::vector<Flat> Flats(int count, int days) {
  std::vector<Flat> flats;
  flats.reserve(count);
  for (int seed = 0; seed < count; ++seed) flats.emplace_back(days, seed);
  return flats;
}

std::vector<int> HomesWithAlerts(const WatchedFlats& fleet) {
  std::vector<int> homes;
  for (int home = 0; home < fleet.size(); ++home) {
    if (!fleet.AlertsOf(home).All().empty()) homes.push_back(home);
  }
  return homes;
}

TEST(Fleet, AnOutageOfWeeksIsOneUrgentAlertThatListsItsHomes) {
  std::vector<Flat> flats = Flats(12, 31);
  for (Flat& flat : flats) flat.Erase(At(14, 11), At(30, 1));
  flats[0].Add(At(14, 11), kBath);
  WatchedFlats fleet(flats, At(13, 0));
  fleet.RunUntil(At(30, 20));
  ASSERT_THAT(fleet.FleetAlerts().Kinds(), ElementsAre("FLEET_SILENT"));
  const v1::Alert alert = fleet.FleetAlerts().All()[0];
  EXPECT_EQ(alert.severity(), v1::ALERT_SEVERITY_URGENT);
  EXPECT_EQ(alert.homes_size(), 12);
  EXPECT_THAT(alert, RaisedBetween(At(14, 11), At(14, 12)));
  EXPECT_THAT(alert, EndedBetween(At(30, 2), At(30, 4)));
  EXPECT_THAT(HomesWithAlerts(fleet), IsEmpty());
}

TEST(Fleet, AnOutageHidesNobodyWhoWasSilentBeforeOrStaysSilentAfter) {
  std::vector<Flat> flats = Flats(12, 16);
  for (Flat& flat : flats) flat.Erase(At(14, 11), At(15, 11));
  flats[3].Erase(At(14, 9), At(15, 11));
  flats[7].Erase(At(15, 11));
  WatchedFlats fleet(flats, At(13, 0));
  fleet.RunUntil(At(15, 20));
  ASSERT_EQ(fleet.FleetAlerts().All().size(), 1);
  EXPECT_THAT(fleet.FleetAlerts().All()[0].homes(), Not(Contains("simulated-3")));
  ASSERT_THAT(HomesWithAlerts(fleet), ElementsAre(3, 7));
  EXPECT_THAT(fleet.AlertsOf(3).All(), ElementsAre(RaisedBetween(At(14, 11), At(14, 13))));
  EXPECT_THAT(fleet.AlertsOf(7).All(), ElementsAre(RaisedBetween(At(15, 11), At(15, 13))));
}

TEST(Fleet, HomesThatStayDarkGetTheirOwnAlertsHoweverManyTheyAre) {
  for (const bool with_pulse : {false, true}) {
    std::vector<Flat> flats = Flats(14, 16);
    for (Flat& flat : flats) {
      if (with_pulse)
        flat.Repeat(At(12, 0), At(16, 0), absl::Minutes(10), Event::kHub, Value::kHeartbeat);
      flat.Erase(At(14, 11), &flat - flats.data() < 8 ? At(16, 0) : At(15, 11));
    }
    WatchedFlats fleet(flats, At(13, 0));
    fleet.RunUntil(At(15, 10));
    EXPECT_THAT(fleet.FleetAlerts().All().at(0).latest_summary(),
                ::testing::HasSubstr("14 of the 14 homes are still silent, 22 hours"));
    fleet.RunUntil(At(15, 14));
    EXPECT_THAT(fleet.FleetAlerts().All(), ElementsAre(EndedBetween(At(15, 11), At(15, 12))));
    EXPECT_THAT(HomesWithAlerts(fleet), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  }
}

TEST(Fleet, TheGraceAfterAnOutageOutlastsTheMorningAndARestart) {
  std::vector<Flat> flats = Flats(12, 16);
  for (Flat& flat : flats) {
    // Half of them sleep through the end of the outage.
    flat.Erase(At(14, 11), &flat - flats.data() < 6 ? At(15, 7) : At(15, 2));
  }
  WatchedFlats fleet(flats, At(13, 0));
  fleet.RunUntil(At(15, 5));
  ASSERT_THAT(fleet.FleetAlerts().All(), ElementsAre(EndedBetween(At(15, 2), At(15, 4))));
  fleet.server().Restart();
  fleet.RunUntil(At(15, 12));
  EXPECT_THAT(HomesWithAlerts(fleet), IsEmpty());
}

TEST(Fleet, AHubThatStillBeatsIsNotPartOfTheOutage) {
  std::vector<Flat> flats = Flats(6, 15);
  for (Flat& flat : flats) {
    flat.Erase(At(14, 11));
    flat.Repeat(At(12, 0), At(14, 11), absl::Minutes(10), Event::kHub, Value::kHeartbeat);
  }
  flats[2].Repeat(At(14, 11), At(16, 0), absl::Minutes(10), Event::kHub, Value::kHeartbeat);
  WatchedFlats fleet(flats, At(13, 0));
  fleet.RunUntil(At(15, 20));
  ASSERT_THAT(fleet.FleetAlerts().All(), ElementsAre(RaisedBetween(At(14, 11), At(14, 11, 30))));
  EXPECT_EQ(fleet.FleetAlerts().All()[0].homes_size(), 5);
  ASSERT_THAT(HomesWithAlerts(fleet), ElementsAre(2));
  EXPECT_THAT(fleet.AlertsOf(2).Kinds(), ElementsAre("INACTIVITY"));
}

TEST(Fleet, ManyHomesThatSleepAtTheSameHoursAreNoOutage) {
  std::vector<Flat> flats = Flats(40, 9);
  for (Flat& flat : flats) {
    flat.Erase(At(0, 0), At(0, 9));
    for (int day = 0; day < 9; ++day) {
      flat.Erase(At(day, 21), At(day + 1, 9));
      flat.Add(At(day, 21), kBed);
    }
  }
  WatchedFlats fleet(flats, At(0, 7));
  fleet.RunUntil(At(8, 20));
  EXPECT_THAT(fleet.FleetAlerts().Kinds(), IsEmpty());
}

TEST(Fleet, TwoSilentHomesAreTwoAlerts) {
  std::vector<Flat> flats = Flats(2, 15);
  for (Flat& flat : flats) flat.Erase(At(14, 11));
  WatchedFlats fleet(flats, At(13, 0));
  fleet.RunUntil(At(14, 20));
  EXPECT_THAT(fleet.FleetAlerts().Kinds(), IsEmpty());
  EXPECT_THAT(HomesWithAlerts(fleet), ElementsAre(0, 1));
}

TEST(Fleet, APartialOutageWithoutHeartbeatsDoesNotHideALaterCollapse) {
  std::vector<Flat> flats = Flats(60, 16);
  for (int home = 0; home < 20; ++home) {
    flats[home].Erase(At(14, 11), At(15, 11));
    flats[home].Add(At(14, 11), kSofa);
  }
  flats[40].Erase(At(14, 15));
  WatchedFlats fleet(flats, At(14, 0));
  fleet.RunUntil(At(15, 20));
  ASSERT_THAT(fleet.FleetAlerts().All(), ElementsAre(RaisedBetween(At(14, 11), At(14, 14))));
  EXPECT_EQ(fleet.FleetAlerts().All()[0].homes_size(), 20);
  EXPECT_TRUE(fleet.FleetAlerts().All()[0].has_ended_at());
  EXPECT_THAT(HomesWithAlerts(fleet), ElementsAre(40));
}

TEST(Fleet, OneHomeInAHundredOfFiftyThousandIsAnOutage) {
  const absl::Time now = At(0, 9);
  std::vector<std::unique_ptr<HomeWatch>> watches;
  std::vector<const HomeWatch*> homes;
  const Habits habits = LearnHabits(Home(), {}, GeneralModels().For(""));
  for (int index = 0; index < 50'000; ++index) {
    auto home = std::make_shared<Home>();
    home->resident.set_id(std::to_string(index));
    HomeWatch& watch =
        *watches.emplace_back(std::make_unique<HomeWatch>(habits, Interpreter(home), At(0, 6)));
    const absl::Time last = now - absl::Seconds(index % 599) - absl::Minutes(index % 100 ? 0 : 25);
    for (int beat = 4; beat >= 0; --beat) {
      watch.Observe({last - absl::Minutes(10 * beat), Event::kHub, Value::kHeartbeat});
    }
    homes.push_back(&watch);
  }
  const FleetCheck check = CheckFleet(now, homes, {});
  ASSERT_EQ(check.steps.size(), 1);
  EXPECT_EQ(check.steps[0].finding.homes.size(), 500);
  for (const auto& watch : watches) ASSERT_THAT(watch->Check(now, check.view, {}), IsEmpty());
}

}  // namespace
}  // namespace hearth::alerting
