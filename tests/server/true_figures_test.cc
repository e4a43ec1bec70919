// What a resident's pages are told of homes that are not tidy.
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/cohort.pb.h"
#include "hearth/v1/history.pb.h"
#include "hearth/v1/routine.pb.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// Resident "a", who changes rooms every 20 minutes of the day and every hour of the night.
class TrueFigures : public ::testing::Test {
 protected:
  TrueFigures() { server_.AddResident("a"); }

  void Import(const std::string& from, const std::string& to, const std::string& id = "a") {
    std::vector<TestServer::Event> events;
    const char* const rooms[] = {"Kitchen", "Bathroom", "Bedroom", "Lounge"};
    for (absl::Time time = Utc(from); time < Utc(to);) {
      const char* room = rooms[events.size() / 3 % 4];
      for (const int second : {0, 40, 80}) events.push_back({room, time + absl::Seconds(second)});
      time += absl::Minutes(absl::ToCivilHour(time, absl::UTCTimeZone()).hour() < 7 ? 60 : 20);
    }
    server_.Send(id, events, /*history=*/true);
  }

  absl::StatusOr<v1::Resident> Update(const std::string& fields) {
    return server_.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: 'a' " + fields +
                                                                 " }");
  }

  void Record(const std::string& event, const std::string& from, const std::string& to = "") {
    auto request = Parse<v1::SetLifeEventRequest>("resident: 'a' life_event { " + event + " }");
    *request.mutable_life_event()->mutable_start_time() = ToProto(Utc(from));
    if (!to.empty()) *request.mutable_life_event()->mutable_end_time() = ToProto(Utc(to));
    Must(server_.client().Call<v1::Resident>(request));
  }

  absl::StatusOr<v1::ActivityMap> Map(const std::string& fields) {
    return server_.Call<v1::ActivityMap, v1::GetActivityMapRequest>("resident: 'a' " + fields);
  }

  v1::ActivityDay On(const std::string& date) {
    return Must(Map("days: 1 end_date: '" + date + "'")).days(0);
  }

  v1::Case Row() {
    return Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>()).cases(0);
  }

  TestServer server_{Utc("2026-03-02 12:00")};
};

TEST_F(TrueFigures, ADayIsMonitoredOnlyIfMonitoringWasOnInIt) {
  Import("2026-02-27", "2026-03-02");
  const auto at = [&](const std::string& time, const std::string& monitoring) {
    server_.clock().Set(Utc(time));
    Must(Update("monitoring: " + monitoring));
  };
  at("2026-03-02 12:00", "MONITORING_ON");
  at("2026-03-03 12:00", "MONITORING_ENDED");
  at("2026-03-06 12:00", "MONITORING_ON");
  server_.clock().Set(Utc("2026-03-07 12:00"));
  Must(server_.Call<v1::Resident, v1::RecordConsentRequest>(
      "resident: 'a' consent { state: CONSENT_STATE_WITHDRAWN }"));
  server_.clock().Set(Utc("2026-03-09 12:00"));
  server_.Restart();
  std::vector<std::string> monitored;
  const v1::ActivityMap map = Must(Map("end_date: '2026-03-09'"));
  for (const v1::ActivityDay& day : map.days()) {
    if (day.monitored()) monitored.push_back(day.date());
  }
  EXPECT_THAT(monitored, ElementsAre("2026-03-02", "2026-03-03", "2026-03-06", "2026-03-07"));
}

TEST_F(TrueFigures, CompanyIsToldFromAnOutageEvenDuringAVisit) {
  Import("2026-01-20", "2026-02-18");
  Import("2026-02-21", "2026-03-02");
  Record("kind: LIFE_EVENT_KIND_VISITORS", "2026-02-16", "2026-02-21");
  Record("kind: LIFE_EVENT_KIND_CARE_CALL daily_start: '08:00' daily_end: '10:00'", "2026-02-25");
  Record("kind: LIFE_EVENT_KIND_MOVE", "2026-02-23 10:00");
  EXPECT_THAT(On("2026-02-16").company_hours(), SizeIs(24));
  EXPECT_THAT(On("2026-02-19").unobserved_hours(), SizeIs(24));
  EXPECT_THAT(On("2026-02-19").company_hours(), IsEmpty());
  EXPECT_THAT(On("2026-02-26").company_hours(), ElementsAre(8, 9));
  EXPECT_TRUE(On("2026-02-23").moved());
  EXPECT_THAT(On("2026-02-22").unobserved_hours(), IsEmpty());
}

TEST_F(TrueFigures, ARoutineNamesTheDaysThatItRestsOnAndWhyNoMore) {
  Import("2026-01-20", "2026-03-02");
  const auto profile = [&] {
    return Must(server_.Call<v1::RoutineProfile, v1::GetRoutineProfileRequest>(
        "resident: 'a' choice { count: 1 }"));
  };
  EXPECT_EQ(profile().panels(0).first_date(), "2026-01-20");
  EXPECT_EQ(profile().left_out(), "");
  Record("kind: LIFE_EVENT_KIND_MOVE", "2026-02-03 23:00");
  EXPECT_EQ(profile().panels(0).first_date(), "2026-02-04");
  EXPECT_EQ(profile().panels(0).last_date(), "2026-02-28");
  EXPECT_EQ(profile().left_out(), "The days before the move on 3 Feb 2026 are left out.");
}

TEST_F(TrueFigures, ASensorsDailyMeanCountsTheDaysOnWhichItDidNotFire) {
  Import("2026-01-01", "2026-03-02");
  std::vector<TestServer::Event> door;
  door.reserve(6);
  for (int i = 0; i < 6; ++i) door.push_back({"Back door", Utc("2026-02-01") + absl::Hours(i)});
  server_.Send("a", door, /*history=*/true);
  const auto health = Must(
      server_.Call<v1::ListSensorHealthResponse, v1::ListSensorHealthRequest>("resident: 'a'"));
  EXPECT_EQ(health.heard_days(), 60);
  EXPECT_DOUBLE_EQ(health.sensors().rbegin()->daily_activations(), 0.1);
}

TEST_F(TrueFigures, ARoomWithNothingInThePeriodIsUnobservedAndNoError) {
  Import("2026-02-20", "2026-03-02");
  Must(Update("sensors { name: 'Snug PIR' room: 'Snug' }"));
  EXPECT_THAT(Must(Map("days: 7 room: 'snug'")).days(0).unobserved_hours(), SizeIs(24));
  EXPECT_TRUE(absl::IsNotFound(Map("room: 'Attic'").status()));
}

TEST_F(TrueFigures, ImportedDaysCountAtOnceAndAfterARestart) {
  server_.Send("a", {{"Kitchen", server_.now()}});
  server_.RunUntil(server_.now() + absl::Minutes(5));
  EXPECT_THAT(Row().reason(), HasSubstr("0 of 14 days"));
  Import("2026-02-25", "2026-03-02 12:00");
  EXPECT_THAT(Row().reason(), HasSubstr("5 of 14 days"));
  Import("2026-01-21", "2026-02-25");
  EXPECT_EQ(Row().state(), v1::CASE_STATE_FINE);
  EXPECT_GT(Row().recent_activations(0), 0);
  server_.Restart();
  server_.RunUntil(server_.now() + absl::Minutes(5));
  EXPECT_EQ(Row().state(), v1::CASE_STATE_FINE);
}

TEST_F(TrueFigures, AChangeThatIsTooSmallToShowIsNotClear) {
  // The days are all the same, until the kitchen visit of 12:40 lasts ten seconds more.
  for (absl::CivilDay day(2026, 2, 1); day < absl::CivilDay(2026, 3, 1); ++day) {
    Import(FormatDate(day), FormatDate(day + 1));
    if (day.day() < 15) continue;
    server_.Send("a", {{"Kitchen", Utc(FormatDate(day) + " 12:41:30")}}, /*history=*/true);
  }
  const auto comparison =
      Must(server_.Call<v1::InterventionComparison, v1::CompareInterventionRequest>(
          "resident: 'a' date: '2026-02-15' days: 12"));
  const auto lunch = std::ranges::find(comparison.effects(), "lunch", &v1::MeasureEffect::id);
  ASSERT_NE(lunch, comparison.effects().end());
  EXPECT_GT(lunch->difference_low(), 0);
  EXPECT_FALSE(lunch->clear());
}

TEST_F(TrueFigures, EverySafetyCheckHasANameAndTheMorningsLimitIsATimeOfDay) {
  const auto checks = [&] {
    return Must(
        server_.Call<v1::ListSafetyChecksResponse, v1::ListSafetyChecksRequest>("resident: 'a'"));
  };
  const v1::ListSafetyChecksResponse listed = checks();
  ASSERT_GT(listed.checks_size(), 10);
  for (const v1::SafetyCheck& check : listed.checks()) {
    EXPECT_NE(check.title(), check.kind());
    EXPECT_NE(check.limit_of(), "");
  }
  const auto limit = [&](int minutes) {
    return Update("alert_settings { safety { kind: 'MORNING_INACTIVITY' limit { seconds: " +
                  std::to_string(60 * minutes) + " } } }");
  };
  EXPECT_THAT(std::string(limit(120).status().message()), HasSubstr("a time of day after 04:00"));
  Must(limit(570));
  EXPECT_THAT(checks().changes(),
              HasSubstr("is set to alert at 09:30 if they are not up by then."));
}

TEST_F(TrueFigures, CohortsOutliveALiveEventAndNameWhoIsLeftOut) {
  const auto fleet = SimulatedFleet(9);
  AddFleet(server_, fleet);
  Must(clients::SendFeed({fleet, {Utc("2025-06-01"), Utc("2025-06-21")}}, server_.client(),
                         /*history=*/true));
  Import("2025-06-18", "2025-06-21");
  const auto members = [&] {
    return Must(server_.Call<v1::ListCohortMembersResponse, v1::ListCohortMembersRequest>());
  };
  const v1::ListCohortMembersResponse before = members();
  EXPECT_EQ(before.members_size(), 9);
  ASSERT_EQ(before.left_out_count(), 1);
  EXPECT_EQ(before.left_out(0).resident(), "a");
  EXPECT_EQ(before.left_out(0).reason(), "Observed on 3 of these days, and it takes 14.");
  server_.Send("a", {{"Kitchen", server_.now()}});
  EXPECT_EQ(members().members_size(), 9);
  for (const auto& resident : fleet) server_.Send(resident.Id(), {{"Kitchen", server_.now()}});
  EXPECT_EQ(members().members_size(), 9);
}

}  // namespace
}  // namespace hearth::testing
