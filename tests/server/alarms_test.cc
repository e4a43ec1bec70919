#include <fmt/format.h>

#include "hearth/v1/caseload.pb.h"
#include "server/engine/alerts/alert_desk.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class Alarms : public ::testing::Test {
 protected:
  Alarms() { server_.AddResident("a"); }

  void Press(const std::string& sensor = "Pendant") { server_.Send("a", {{sensor, now()}}); }
  absl::Time now() const { return server_.now(); }
  void Pass(absl::Duration time) { server_.RunUntil(now() + time); }
  void Update(const std::string& fields) {
    Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: 'a' " + fields +
                                                               " }"));
  }
  void Work(const std::string& action) {
    Must(server_.Call<v1::Alert, v1::WorkAlertRequest>("alert: '1' " + action));
  }
  std::vector<v1::AlertEntryKind> Entries() const {
    std::vector<v1::AlertEntryKind> kinds;
    const v1::Alert alert = server_.Alerts().at(0);
    for (const v1::AlertEntry& entry : alert.history()) kinds.push_back(entry.kind());
    return kinds;
  }

  TestServer server_;
};

TEST_F(Alarms, EachKindIsUrgentAsSoonAsItIsStoredEvenAsAHomesFirstEvent) {
  for (const char* sensor : {"Pendant", "Fall detector", "Kitchen smoke", "Carbon monoxide alarm",
                             "Gas alarm", "Bathroom leak"}) {
    Press(sensor);
  }
  std::vector<std::string> kinds;
  for (const v1::Alert& alert : server_.Alerts()) {
    kinds.push_back(alert.kind());
    EXPECT_EQ(alert.severity(), v1::ALERT_SEVERITY_URGENT);
    EXPECT_EQ(FromProto(alert.raised_at()), now());
    EXPECT_THAT(alert.summary(), HasSubstr("at 12:00 on Mon 2 Mar."));
    EXPECT_THAT(alert.caveat(), HasSubstr("not a certified alarm"));
  }
  EXPECT_THAT(kinds, ElementsAre("CALL_BUTTON_PRESSED", "FALL_DETECTED", "SMOKE_ALARM",
                                 "CARBON_MONOXIDE_ALARM", "GAS_ALARM", "WATER_LEAK"));
}

TEST_F(Alarms, AResetOrAHeartbeatIsNone) {
  server_.Send("a", {{"Kitchen smoke", now(), v1::EVENT_VALUE_INACTIVE},
                     {"Pendant", now(), v1::EVENT_VALUE_HEARTBEAT},
                     {"Kitchen motion", now()}});
  EXPECT_THAT(server_.Alerts(), IsEmpty());
}

TEST_F(Alarms, AnyButtonCanBeNamedAndMayBeInverted) {
  Update("sensors { name: 'Blue' kind: SENSOR_KIND_CALL_BUTTON inverted: true }");
  Press("Blue");
  EXPECT_THAT(server_.Alerts(), IsEmpty());
  server_.Send("a", {{"Blue", now(), v1::EVENT_VALUE_INACTIVE}});
  EXPECT_THAT(server_.Alerts(), SizeIs(1));
}

TEST_F(Alarms, OneIsRaisedWhileAway) {
  Must(server_.Call<v1::Resident, v1::SetLifeEventRequest>(
      "resident: 'a' life_event { kind: LIFE_EVENT_KIND_HOSPITAL }"));
  Pass(absl::Minutes(10));
  Press("Kitchen smoke");
  Pass(absl::Minutes(10));
  ASSERT_THAT(server_.Alerts(), SizeIs(1));
  EXPECT_EQ(server_.Alerts()[0].state(), v1::ALERT_STATE_OPEN);
  EXPECT_THAT(server_.Alerts()[0].summary(), HasSubstr("marked as away"));
}

TEST_F(Alarms, ARepeatedBatchChangesNothingEvenAfterARestartAndAClose) {
  const std::vector<TestServer::Event> batch = {{"Pendant", now()}};
  server_.Send("a", batch);
  server_.Restart();
  server_.Send("a", batch);
  EXPECT_THAT(Entries(), SizeIs(1));
  Work("close: ALERT_OUTCOME_REAL");
  server_.Send("a", batch);
  EXPECT_THAT(server_.Alerts(), SizeIs(1));
}

TEST_F(Alarms, OneBatchMayHoldSeveralHomesAndDevices) {
  server_.AddResident("b");
  std::string events;
  for (const char* which : {"resident: 'a' sensor: 'Pendant'", "resident: 'b' sensor: 'Pendant'",
                            "resident: 'a' sensor: 'Smoke'"}) {
    events +=
        fmt::format("events {{ {} time {{ seconds: {} }} }}", which, absl::ToUnixSeconds(now()));
  }
  Must(server_.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>(events));
  std::vector<std::string> alerts;
  for (const v1::Alert& alert : server_.Alerts()) {
    alerts.push_back(fmt::format("{} {} {}", alert.id(), alert.resident(), alert.subject()));
  }
  EXPECT_THAT(alerts, ElementsAre("1 a Pendant", "2 a Smoke", "3 b Pendant"));
}

TEST_F(Alarms, ABacklogSaysWhenItHappened) {
  server_.Send("a", {{"Pendant", now() - absl::Hours(3)}, {"Pendant", now() - absl::Hours(2)}});
  server_.Restart();
  Pass(absl::Minutes(5));
  ASSERT_THAT(server_.Alerts(), SizeIs(1));
  EXPECT_EQ(server_.Alerts()[0].state(), v1::ALERT_STATE_OPEN);
  EXPECT_THAT(server_.Alerts()[0].summary(),
              AllOf(HasSubstr("pressed at 09:00"), HasSubstr("2 times, the last at 10:00"),
                    HasSubstr("only 3 hours later")));
}

TEST_F(Alarms, AMonitoredHomesBacklogMayBeDaysOld) {
  Press("Kitchen motion");
  server_.clock().Set(now() + absl::Hours(72));
  server_.Send("a", {{"Pendant", now() - absl::Hours(70)}});
  EXPECT_THAT(server_.Alerts(), SizeIs(1));
}

TEST_F(Alarms, OneDoesNotWaitForADoubtAboutTheHubsClock) {
  Update("sensors { name: 'Pendant' }");
  const auto send = [&](const char* sensor) {
    return server_.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>(
        fmt::format("resident: 'a' send_time {{ seconds: {0} }} events {{ sensor: '{1}' time {{ "
                    "seconds: {0} }} }}",
                    absl::ToUnixSeconds(now() - absl::Hours(24 * 400)), sensor));
  };
  EXPECT_TRUE(absl::IsUnavailable(send("Hall motion").status()));
  Must(send("Pendant"));
  Must(send("Pendant"));
  EXPECT_THAT(Entries(), SizeIs(1));
  EXPECT_THAT(server_.Alerts()[0].summary(), HasSubstr("at 12:00 on Mon 2 Mar."));
}

TEST_F(Alarms, HistoryAndAHomeThatIsNoLongerMonitoredRaiseNone) {
  Press("Kitchen motion");
  server_.Send("a", {{"Pendant", now()}}, /*history=*/true);
  server_.Send("a", {{"Pendant", now() - absl::Hours(24 * 30)},
                     {"Kitchen motion", now() - absl::Hours(24 * 29)}});
  Must(server_.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>(
      fmt::format("resident: 'a' send_time {{ seconds: {0} }} events {{ sensor: 'Pendant' time {{ "
                  "seconds: {1} }} }}",
                  absl::ToUnixSeconds(now()), absl::ToUnixSeconds(now() - absl::Hours(24 * 20)))));
  Pass(absl::Minutes(10));
  Update("monitoring: MONITORING_ENDED");
  Press();
  server_.Send("a", {{"Pendant", now() - absl::Hours(24 * 10)}});
  EXPECT_THAT(server_.Alerts(), IsEmpty());
}

TEST_F(Alarms, OnlyAPersonEndsOneAndTheNextPressIsANewAlert) {
  Press("Kitchen smoke");
  Pass(absl::Minutes(1));
  server_.Send("a", {{"Kitchen smoke", now(), v1::EVENT_VALUE_INACTIVE}, {"Hall motion", now()}});
  Must(server_.Call<v1::Resident, v1::SetLifeEventRequest>(
      "resident: 'a' life_event { kind: LIFE_EVENT_KIND_AWAY }"));
  Update("sensors { name: 'Kitchen smoke' retired: true }");
  Pass(absl::Minutes(10));
  Update("monitoring: MONITORING_ENDED");
  Update("monitoring: MONITORING_ON");
  EXPECT_THAT(Entries(), ElementsAre(v1::ALERT_ENTRY_KIND_RAISED));

  Work("close: ALERT_OUTCOME_FALSE_ALARM");
  Press("Kitchen smoke");
  const std::vector<v1::Alert> alerts = server_.Alerts();
  ASSERT_THAT(alerts, SizeIs(2));
  EXPECT_EQ(alerts[0].state(), v1::ALERT_STATE_CLOSED);
  EXPECT_TRUE(alerts[0].has_ended_at());
  EXPECT_EQ(alerts[1].state(), v1::ALERT_STATE_OPEN);
}

TEST_F(Alarms, APressIsAddedToTheOpenAlertAndIsNewsAfterAWhileOrASnooze) {
  Press();
  Work("acknowledge: true");
  Pass(absl::Seconds(20));
  Press();
  EXPECT_EQ(server_.Alerts()[0].state(), v1::ALERT_STATE_ACKNOWLEDGED);
  Pass(absl::Minutes(10));
  Press();
  Work(fmt::format("snooze_until {{ seconds: {} }}", absl::ToUnixSeconds(now()) + 3600));
  Pass(absl::Seconds(20));
  Press();
  ASSERT_THAT(server_.Alerts(), SizeIs(1));
  EXPECT_EQ(server_.Alerts()[0].state(), v1::ALERT_STATE_OPEN);
  EXPECT_THAT(server_.Alerts()[0].latest_summary(), HasSubstr("pressed again at 12:10"));
  EXPECT_THAT(Entries(), ElementsAre(v1::ALERT_ENTRY_KIND_RAISED, v1::ALERT_ENTRY_KIND_ACKNOWLEDGED,
                                     v1::ALERT_ENTRY_KIND_SEEN_AGAIN, v1::ALERT_ENTRY_KIND_WORSENED,
                                     v1::ALERT_ENTRY_KIND_SNOOZED, v1::ALERT_ENTRY_KIND_WORSENED));
}

TEST_F(Alarms, ADeviceThatGoesOnForHoursFillsNeitherPhonesNorTheAlert) {
  for (int minute = 0; minute < 240; ++minute) {
    Press("Bathroom leak");
    server_.clock().Set(now() + absl::Minutes(1));
  }
  EXPECT_EQ(std::ranges::count(Entries(), v1::ALERT_ENTRY_KIND_WORSENED), 8);
  EXPECT_LT(Entries().size(), 210);
}

TEST_F(Alarms, ATestSilencesOneDeviceUntilItEnds) {
  Update("sensors { name: 'Pendant' }");
  Update(fmt::format("sensors {{ name: 'Pendant' test_end_time {{ seconds: {} }} }}",
                     absl::ToUnixSeconds(now()) + 600));
  Press();
  EXPECT_THAT(server_.Alerts(), IsEmpty());
  Press("Smoke");
  EXPECT_THAT(server_.Alerts(), SizeIs(1));
  Pass(absl::Minutes(10));
  Press();
  EXPECT_THAT(server_.Alerts(), SizeIs(2));
}

TEST_F(Alarms, TheyLeadTriageEvenOnceAcknowledgedOrWithoutMonitoring) {
  server_.AddResident("0");
  server_.Send("0", {{"Kitchen motion", now()}});
  const alerting::EpisodeStep silence = {.finding = {.category = v1::ALERT_CATEGORY_SAFETY,
                                                     .kind = "INACTIVITY",
                                                     .severity = v1::ALERT_SEVERITY_URGENT}};
  server_.Send("a", {{"Pendant", now() - absl::Hours(2)}});
  Must(server_.server().desk().Report(&Must(server_.server().residents().Find("0"))->resident,
                                      {&silence, 1}));
  Work("acknowledge: true");
  const auto caseload = Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>());
  EXPECT_EQ(caseload.cases(0).resident(), "a");
  EXPECT_EQ(caseload.cases(0).state(), v1::CASE_STATE_NEEDS_ATTENTION);
  EXPECT_THAT(caseload.cases(0).reason(), HasSubstr("was pressed"));
}

TEST_F(Alarms, AReplayRaisesEachAtItsTimeAndNoneFromAfterItsEnd) {
  const absl::Time first = Utc("2026-03-01 09:02:03");
  const absl::Time second = Utc("2026-03-01 15:01:30");
  server_.Send("a",
               {{"Pendant", first},
                {"Pendant", first + absl::Seconds(5)},
                {"Pendant", second},
                {"Smoke", second + absl::Seconds(20)}},
               /*history=*/true);
  Must(server_.server().Run({.until = second + absl::Seconds(10)}, server_.clock()));
  std::vector<absl::Time> raised;
  for (const v1::Alert& alert : server_.Alerts()) {
    if (alert.evidence(0).unit() == "times") raised.push_back(FromProto(alert.raised_at()));
  }
  EXPECT_THAT(raised, ElementsAre(first, second));
}

}  // namespace
}  // namespace hearth::testing
