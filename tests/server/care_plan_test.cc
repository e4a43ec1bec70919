// Care calls and expectations on the live service, with simulated residents.
#include <algorithm>
#include <string>
#include <vector>

#include "clients/simulator/carers.h"
#include "hearth/v1/care_plan.pb.h"
#include "hearth/v1/history.pb.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using clients::Change;
using ::testing::HasSubstr;

class CarePlan : public ::testing::Test {
 protected:
  // With so many days of history, and monitored from now.
  void Start(clients::SimulatedResident::WrittenChange change, int days) {
    fleet_[0].written = change;
    const absl::Time from = server_.now() - absl::Hours(24 * days);
    AddFleet(server_, fleet_);
    Must(PlanCalls(server_.client(), fleet_[0], from));
    SendLive(server_, fleet_, from, server_.now());
  }
  void LiveUntil(const std::string& end) {
    while (server_.now() < Utc(end)) {
      const absl::Time from = server_.now();
      server_.clock().Set(from + absl::Minutes(10));
      SendLive(server_, fleet_, from, server_.now());
      Must(server_.server().Step());
    }
  }
  template <typename Response, typename Request>
  absl::StatusOr<Response> Ask(const std::string& fields) {
    return server_.Call<Response, Request>("resident: '" + fleet_[0].Id() + "' " + fields);
  }
  v1::ListCareCallsResponse Calls(const std::string& fields) {
    return Must(Ask<v1::ListCareCallsResponse, v1::ListCareCallsRequest>(fields));
  }
  std::vector<v1::Alert> AlertsOf(const std::string& kind) {
    std::vector<v1::Alert> alerts = server_.Alerts();
    std::erase_if(alerts, [&](const v1::Alert& alert) { return alert.kind() != kind; });
    return alerts;
  }

  TestServer server_{Utc("2026-03-02 06:30")};
  std::vector<clients::SimulatedResident> fleet_ = SimulatedFleet(1);
};

int TimesTold(const v1::Alert& alert) {
  return 1 + static_cast<int>(std::ranges::count(alert.history(), v1::ALERT_ENTRY_KIND_WORSENED,
                                                 &v1::AlertEntry::kind));
}

TEST_F(CarePlan, TheVerdictsOnKnownCallsAreRight) {
  Start({Change::kPatchyCalls, Utc("2026-01-01")}, 29);
  const v1::ListCareCallsResponse listed = Calls("days: 28 last_date: '2026-03-01'");
  ASSERT_EQ(listed.calls_size(), 84);
  int wrong = 0;
  for (int i = 0; i < listed.calls_size(); ++i) {
    const v1::CareCall& call = listed.calls(i);
    const clients::SimulatedCall truth = CallsOn(fleet_[0], Must(ParseDate(call.date())))[i % 3];
    ASSERT_EQ(FromProto(call.planned_start_time()), truth.planned_start);
    if (call.verdict() == v1::VERDICT_CANNOT_TELL) continue;
    wrong += (call.verdict() == v1::VERDICT_MET) != truth.came ||
             call.is_short() != (truth.came && truth.length < absl::Minutes(20));
  }
  EXPECT_LE(wrong, 2);
  EXPECT_LE(listed.totals().cannot_tell(), 8);
  EXPECT_GE(listed.totals().missed(), 4);
  EXPECT_GE(listed.totals().short_calls(), 4);
}

TEST_F(CarePlan, CompanyIsTheVisitsThatWereMadeAndNotThePlan) {
  Start({Change::kCallsStop, Utc("2026-02-28")}, 5);
  const auto daily = Must(Ask<v1::ListDailyMeasuresResponse, v1::ListDailyMeasuresRequest>(
      "end_date: '2026-02-28' days: 2"));
  const auto company = std::ranges::find(daily.measures(), "company", &v1::MeasureSeries::id);
  ASSERT_NE(company, daily.measures().end());
  ASSERT_EQ(company->days_size(), 2);
  EXPECT_NEAR(company->days(0).value(), 110, 30);
  EXPECT_EQ(company->days(1).value(), 0);
}

TEST_F(CarePlan, EachMissedCallIsToldOnceThroughRestartsUntilACarerComes) {
  Start({Change::kCallsStop, Utc("2026-03-02 00:00"), Utc("2026-03-02 15:00")}, 3);
  LiveUntil("2026-03-02 08:50");
  EXPECT_EQ(AlertsOf("CARE_CALL_MISSED").size(), 0);
  LiveUntil("2026-03-02 09:10");
  ASSERT_EQ(AlertsOf("CARE_CALL_MISSED").size(), 1);
  EXPECT_THAT(AlertsOf("CARE_CALL_MISSED")[0].summary(), HasSubstr("at 08:00 on Mon 2 Mar"));
  for (const char* time : {"2026-03-02 13:00", "2026-03-02 15:00", "2026-03-02 21:00"}) {
    server_.Restart();
    LiveUntil(time);
  }
  const std::vector<v1::Alert> alerts = AlertsOf("CARE_CALL_MISSED");
  ASSERT_EQ(alerts.size(), 1);
  EXPECT_EQ(TimesTold(alerts[0]), 2);
  EXPECT_THAT(alerts[0].latest_summary(), HasSubstr("2 calls in a row"));
  EXPECT_GT(FromProto(alerts[0].ended_at()), Utc("2026-03-02 17:00"));
}

TEST_F(CarePlan, NewTimesForACallLeaveItsPastAsItWas) {
  Start({Change::kCallsStop, Utc("2030-01-01")}, 3);
  const v1::Resident before = Must(Ask<v1::Resident, v1::GetResidentRequest>(""));
  const absl::Time from = server_.now();
  server_.clock().Set(Utc("2026-03-03 09:45"));
  SendLive(server_, fleet_, from, server_.now());
  const v1::Resident after = Must(Ask<v1::Resident, v1::SetLifeEventRequest>(
      "life_event { id: '" + before.life_events(0).id() +
      "' daily_start: '10:00' daily_end: '10:30' } update_mask { paths: ['daily_start', "
      "'daily_end'] }"));
  ASSERT_EQ(after.life_events_size(), 4);
  EXPECT_EQ(FromProto(after.life_events(0).start_time()), Utc("2026-03-04 00:00"));
  EXPECT_EQ(after.life_events(3).daily_start(), "08:00");
  const v1::ListCareCallsResponse calls = Calls("");
  EXPECT_EQ(calls.totals().came(), 13);
  EXPECT_EQ(calls.calls_size(), 13);
}

TEST_F(CarePlan, AnExpectationAlertsOnTheDaysThatItsPreviewGives) {
  Start({Change::kMissedEveningMeal, Utc("2026-03-03 00:00"), Utc("2026-03-05 00:00")}, 3);
  const std::string rule =
      "expectation { name: 'Supper' sensor: 'cooker' daily_start: '16:30' daily_end: '07:00' }";
  Must(Ask<v1::Resident, v1::SetExpectationRequest>(rule));
  LiveUntil("2026-03-04 06:30");
  server_.Restart();
  LiveUntil("2026-03-05 21:00");

  const auto preview =
      Must(Ask<v1::PreviewExpectationResponse, v1::PreviewExpectationRequest>(rule));
  std::vector<std::string> missed;
  for (const v1::ExpectationDay& day : preview.days()) {
    if (day.verdict() == v1::VERDICT_MISSED) missed.push_back(day.date());
  }
  // Nobody cooks on a Sunday evening.
  EXPECT_THAT(missed, ::testing::ElementsAre("2026-03-01", "2026-03-03", "2026-03-04"));
  const std::vector<v1::Alert> alerts = AlertsOf("EXPECTATION_MISSED");
  ASSERT_EQ(alerts.size(), 2);
  EXPECT_EQ(TimesTold(alerts[0]), 1);
  EXPECT_EQ(TimesTold(alerts[1]), 2);
  EXPECT_LE(FromProto(alerts[1].raised_at()) - Utc("2026-03-04 07:00"), absl::Minutes(10));
  EXPECT_THAT(alerts[1].summary(),
              HasSubstr("Supper: \"Cooker\" was not opened between 16:30 and 07:00."));
  EXPECT_TRUE(alerts[1].has_ended_at());
}

TEST_F(CarePlan, WhatCannotBeJudgedIsRefused) {
  Start({Change::kCallsStop, Utc("2030-01-01")}, 1);
  const std::string hours = " daily_start: '06:00' daily_end: '10:00' ";
  for (const std::string& fields :
       {hours, "sensor: 'Kettle' room: 'Kitchen'" + hours, "sensor: 'Toaster'" + hours,
        "room: 'Attic'" + hours, "room: 'Kitchen' weekdays: 8" + hours,
        std::string("room: 'Kitchen' daily_start: '6 am' daily_end: '10:00'")}) {
    const std::string rule = "expectation { " + fields + " }";
    EXPECT_TRUE(
        absl::IsInvalidArgument(Ask<v1::Resident, v1::SetExpectationRequest>(rule).status()))
        << rule;
    EXPECT_TRUE(absl::IsInvalidArgument(
        Ask<v1::PreviewExpectationResponse, v1::PreviewExpectationRequest>(rule).status()))
        << rule;
  }
  const auto too_long = Ask<v1::Resident, v1::SetLifeEventRequest>(
      "life_event { kind: LIFE_EVENT_KIND_CARE_CALL planned_length { seconds: 18000 }" + hours +
      "}");
  EXPECT_THAT(std::string(too_long.status().message()), HasSubstr("fits between"));
}

}  // namespace
}  // namespace hearth::testing
