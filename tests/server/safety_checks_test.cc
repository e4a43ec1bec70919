// The safety and equipment checks as the real server drives them. tests/alerting/watch has the
// details of each check.
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A simulated resident who is up from 07:00 to 22:00, and has been monitored since noon of day 0
// after two weeks of history.
class WatchedResident : public ::testing::Test {
 protected:
  WatchedResident() {
    server_.AddResident("a");
    server_.Send("a", Routine(At(-14, 0), At(0, 12)), /*history=*/true);
    server_.Send("a", {{"Kitchen", At(0, 12)}});
  }

  static absl::Time At(int day, int hour) {
    return Utc("2026-03-02 00:00") + absl::Hours(24 * day + hour);
  }

  std::vector<TestServer::Event> Routine(absl::Time from, absl::Time to) {
    std::vector<TestServer::Event> events;
    for (; from < to; from += absl::Minutes(30)) {
      const int hour = absl::ToCivilHour(from, absl::UTCTimeZone()).hour();
      if (hour < 7 || hour >= 22) continue;
      absl::Time time = from + absl::Seconds(1 + random_() % 1200);
      for (const std::string& sensor : sensors_) {
        events.push_back({sensor, time += absl::Minutes(1)});
      }
    }
    return events;
  }

  // Sends the routine live, half an hour at a time.
  void LiveUntil(absl::Time end) {
    while (server_.now() < end) {
      const absl::Time from = server_.now();
      server_.RunUntil(from + absl::Minutes(30));
      const auto events = Routine(from, server_.now());
      if (!events.empty()) server_.Send("a", events);
    }
  }

  void Move(const std::string& sensor) {
    server_.Send("a", {{sensor, server_.now()}});
    server_.RunUntil(server_.now() + absl::Minutes(2));
  }

  void Record(const std::string& life_event) {
    Must(server_.Call<v1::Resident, v1::SetLifeEventRequest>("resident: 'a' life_event {" +
                                                             life_event + "}"));
  }

  void Update(const std::string& fields) {
    Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: 'a' " + fields +
                                                               "}"));
  }

  std::vector<v1::Alert> Alerts() const {
    std::vector<v1::Alert> alerts = server_.Alerts();
    std::erase_if(alerts, [](const v1::Alert& alert) {
      return alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR;
    });
    return alerts;
  }

  // Each alert's kind, with "ended" after it if it has.
  std::vector<std::string> Episodes() const {
    std::vector<std::string> episodes;
    for (const v1::Alert& alert : Alerts()) {
      episodes.push_back(alert.kind() + (alert.has_ended_at() ? " ended" : ""));
    }
    return episodes;
  }

  std::mt19937 random_{1};
  std::vector<std::string> sensors_ = {"Bathroom", "Kitchen", "Lounge", "Bedroom"};
  TestServer server_{At(0, 12)};
};

TEST_F(WatchedResident, ACollapseIsOneEpisodeAcrossARestartAndAMorning) {
  server_.RunUntil(At(0, 13));
  EXPECT_THAT(Episodes(), IsEmpty());
  server_.RunUntil(At(0, 16));
  EXPECT_THAT(Episodes(), ElementsAre("INACTIVITY"));
  server_.Restart();
  server_.RunUntil(At(1, 13));
  ASSERT_THAT(Episodes(), ElementsAre("INACTIVITY"));
  EXPECT_THAT(Alerts()[0].latest_summary(), HasSubstr("since 12:00 on Mon 2 Mar"));
  Move("Kitchen");
  EXPECT_THAT(Episodes(), ElementsAre("INACTIVITY"));
  Move("Lounge");
  Move("Bathroom");
  EXPECT_THAT(Episodes(), ElementsAre("INACTIVITY ended"));
}

TEST_F(WatchedResident, TheEvidenceOfASilentNightShowsTheUsualNights) {
  LiveUntil(At(0, 22));
  server_.RunUntil(At(1, 12));
  EXPECT_NEAR(Alerts().back().evidence(0).usual(), 9.5, 0.5) << Alerts().back().summary();
}

TEST_F(WatchedResident, AwayThenOverdueThenBackAndCollapsed) {
  Record("kind: LIFE_EVENT_KIND_HOSPITAL expected_return_time { seconds: " +
         std::to_string(absl::ToUnixSeconds(At(2, 9))) + "}");
  server_.RunUntil(At(2, 10));
  EXPECT_THAT(Episodes(), IsEmpty());
  server_.RunUntil(At(2, 12));
  EXPECT_THAT(Episodes(), ElementsAre("RETURN_OVERDUE"));
  Move("Kitchen");
  EXPECT_THAT(Episodes(), ElementsAre("RETURN_OVERDUE ended", "BACK_HOME"));
  server_.RunUntil(At(2, 16));
  EXPECT_THAT(Episodes(), ElementsAre("RETURN_OVERDUE ended", "BACK_HOME", "INACTIVITY"));
}

TEST_F(WatchedResident, CompanyLeavesTheChecksOnAndShowsOnTheAlert) {
  Record("kind: LIFE_EVENT_KIND_VISITORS end_time { seconds: " +
         std::to_string(absl::ToUnixSeconds(At(3, 0))) + "}");
  Record("kind: LIFE_EVENT_KIND_PET");
  Record("kind: LIFE_EVENT_KIND_SECOND_OCCUPANT");
  server_.RunUntil(At(0, 16));
  ASSERT_THAT(Episodes(), ElementsAre("INACTIVITY"));
  EXPECT_THAT(Alerts()[0].caveat(), HasSubstr("may not be the resident's own"));
}

TEST_F(WatchedResident, AReplacedSensorKeepsWhatWasLearned) {
  std::erase(sensors_, "Lounge");
  LiveUntil(At(2, 12));
  ASSERT_THAT(Episodes(), ElementsAre("SENSOR_DEAD"));
  Update("sensors { name: 'Lounge' retired: true }");
  sensors_.emplace_back("New lounge motion");
  LiveUntil(At(4, 12));
  EXPECT_THAT(Episodes(), ElementsAre("SENSOR_DEAD ended"));
  server_.RunUntil(At(4, 16));
  ASSERT_THAT(Episodes(), ElementsAre("SENSOR_DEAD ended", "INACTIVITY"));
  EXPECT_GE(Alerts()[1].evidence(0).days_size(), 14);
}

TEST_F(WatchedResident, ASettingTakesEffectAtOnce) {
  Update("alert_settings { safety { kind: 'INACTIVITY' limit { seconds: 2700 } } }");
  server_.RunUntil(At(0, 13));
  EXPECT_THAT(Episodes(), ElementsAre("INACTIVITY"));
  Update("alert_settings { safety { kind: 'INACTIVITY' off: true } }");
  server_.RunUntil(At(0, 20));
  EXPECT_THAT(Episodes(), ElementsAre("INACTIVITY ended"));
}

TEST_F(WatchedResident, ARisingLimitThatNeverComesIsRefused) {
  EXPECT_ANY_THROW(
      Update("alert_settings { safety { kind: 'MORNING_INACTIVITY' limit { seconds: 86400 } } }"));
  EXPECT_NO_THROW(
      Update("alert_settings { safety { kind: 'MORNING_INACTIVITY' limit { seconds: 34200 } } }"));
}

TEST_F(WatchedResident, WithHeartbeatsNoDataIsNotNoMovement) {
  const auto beat_until = [&](absl::Time end) {
    for (; server_.now() < end; server_.RunUntil(server_.now() + absl::Minutes(5))) {
      server_.Send("a", {{"", server_.now(), v1::EVENT_VALUE_HEARTBEAT}});
    }
  };
  beat_until(At(0, 13));
  server_.RunUntil(At(0, 17));
  EXPECT_THAT(Episodes(), ElementsAre("HUB_OFFLINE"));
  beat_until(At(0, 19));
  EXPECT_THAT(Episodes(), ElementsAre("HUB_OFFLINE ended", "INACTIVITY"));
}

}  // namespace
}  // namespace hearth::testing
