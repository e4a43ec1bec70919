#include <prometheus/registry.h>

#include "absl/strings/str_cat.h"
#include "hearth/v1/history.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/api/http/hook_events.h"
#include "server/records/audit_trail.h"
#include "server/records/sessions.h"
#include "tests/server/clocks/clocked_home.h"
#include "tests/value_of.h"

namespace hearth::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

uint64_t EvaluationsOf(TestServer& server) {
  const auto families = server.server().metrics().Collect();
  return std::ranges::find(families, "hearth_evaluation_duration_seconds",
                           &prometheus::MetricFamily::name)
      ->metric[0]
      .histogram.sample_count;
}

void SnoozeForAnHour(TestServer& server, const std::string& alert) {
  Must(server.Call<v1::Alert, v1::WorkAlertRequest>(absl::StrCat(
      "alert: '", alert,
      "' snooze_until { seconds: ", absl::ToUnixSeconds(server.now() + absl::Hours(1)), " }")));
}

class BriefJump : public ClockedHome, public ::testing::WithParamInterface<absl::Duration> {};

INSTANTIATE_TEST_SUITE_P(Ahead, BriefJump,
                         ::testing::Values(7 * kDay, absl::Hours(1), -absl::Hours(1),
                                           -9500 * kDay));

TEST_P(BriefJump, AResidentFirstHeardThenIsWatchedAtOnce) {
  const absl::Time heard = now();
  WithWrongClock(GetParam(), [&] {
    Must(Send(Must(server::ReadHookEvents({.query = {{"sensor", "Hall"}}}, now()))));
  });
  EXPECT_THAT(StoredTimes(), ElementsAre(heard));
  EXPECT_EQ(FromProto(Resident().monitoring_start_time()), heard);
  EXPECT_EQ(FromProto(Row().last_movement_time()), heard);
  server_.RunUntil(now() + kDay);
  EXPECT_THAT(Alerts(), ::testing::Contains("INACTIVITY"));
}

TEST_P(BriefJump, AHubWithARightClockIsTakenOrToldToSendAgain) {
  const absl::Time heard = now();
  WithWrongClock(GetParam(), [&] {
    const absl::Status sent = Send(BatchAt(heard)).status();
    EXPECT_TRUE(GetParam() > absl::ZeroDuration() ? sent.ok() : absl::IsUnavailable(sent)) << sent;
  });
  if (GetParam() < absl::ZeroDuration()) Must(Send(BatchAt(heard)));
  EXPECT_THAT(StoredTimes(), ElementsAre(heard, heard));
  EXPECT_EQ(Resident().monitoring(), v1::MONITORING_ON);
  EXPECT_LE(FromProto(Resident().monitoring_start_time()), now());
}

TEST_P(BriefJump, NothingIsEvaluatedWokenEndedOrDeleted) {
  server_.Restart(/*keep_days=*/120);
  Must(Send(BatchAt(now() - 119 * kDay)));
  Live(absl::Minutes(30), absl::ZeroDuration());
  SnoozeForAnHour(server_, RaiseFor(server_, "a"));
  const std::string before = server_.Alerts().back().SerializeAsString();
  const uint64_t evaluations = EvaluationsOf(server_);
  WithWrongClock(GetParam(), [&] {
    v1::IngestEventsRequest untimed = BatchAt(now() + absl::Seconds(1));
    untimed.set_server_timed(true);
    Must(Send(untimed));
    Must(server_.server().ApplyRetention());
  });
  EXPECT_EQ(server_.Alerts().back().SerializeAsString(), before);
  EXPECT_EQ(EvaluationsOf(server_), evaluations);
  EXPECT_LT(StoredTimes().front(), now() - 118 * kDay);
}

TEST_P(BriefJump, WhatPeopleRecordThenGetsItsRealTime) {
  const absl::Time then = now();
  WithWrongClock(GetParam(), [&] {
    Must(server_.Call<v1::Resident, v1::SetLifeEventRequest>(
        "resident: 'a' life_event { kind: LIFE_EVENT_KIND_HOSPITAL }"));
  });
  EXPECT_EQ(FromProto(Resident().life_events(0).start_time()), then);
  EXPECT_EQ(FromProto(Resident().life_events(0).record_time()), then);
}

TEST_F(ClockedHome, ASnoozeFromAheadDoesNotLastAWeek) {
  Live(absl::Minutes(5), absl::ZeroDuration());
  const std::string alert = RaiseFor(server_, "a");
  WithWrongClock(7 * kDay, [&] { SnoozeForAnHour(server_, alert); });
  EXPECT_EQ(server_.Alerts().back().state(), v1::ALERT_STATE_OPEN);
}

TEST_F(ClockedHome, MonitoringThatStartedAheadBeginsAfterARestart) {
  const absl::Time right = now();
  server_.clock().Set(right + 7 * kDay);
  Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' monitoring: MONITORING_ON }"));
  server_.clock().Set(right);
  server_.Restart();
  Live(absl::Hours(1), absl::ZeroDuration());
  server_.RunUntil(now() + absl::Minutes(40));
  EXPECT_THAT(Alerts(), ElementsAre("HUB_OFFLINE"));
}

TEST_F(ClockedHome, HubsAreNotCorrectedToAServerThatHasJustJumped) {
  Live(absl::Minutes(10), absl::ZeroDuration());
  server_.clock().Set(now() + 7 * kDay);
  Live(absl::Minutes(20), 7 * kDay);
  EXPECT_THAT(Resident().clock_corrections(), IsEmpty());
  EXPECT_THAT(StoredTimes(), Each(::testing::Lt(now() - 6 * kDay)));
}

TEST_F(ClockedHome, NeitherASessionNorTheAuditTrailOutstaysAClockThatWasAhead) {
  Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
      "token { name: 'v' role: ROLE_VIEWER all_teams: true }"));
  server::Store& store = server_.server().store();
  server::Tokens tokens(server_.clock(), store);
  Must(tokens.Load(server_.folder() / "admin.token"));
  server::Sessions sessions(server_.clock(), store, tokens);
  server::AuditTrail audit(server_.clock(), store, server_.server().residents());
  std::string session;
  WithWrongClock(3650 * kDay, [&] {
    session = Must(sessions.Begin(ValueOf(tokens.Find("v")), false)).secret();
    audit.Record({.caller = "ahead"});
  });
  audit.Record({.caller = "later"});
  EXPECT_TRUE(absl::IsUnauthenticated(sessions.Authenticate(session).status()));

  server::Batch batch;
  Must(audit.StageDeletion(now() + absl::Seconds(1), batch));
  Must(store.Write(batch));
  std::vector<std::string> callers;
  Must(audit.Read("", UINT64_MAX, [&](uint64_t, v1::AuditEntry& entry) {
    callers.push_back(entry.caller());
    return true;
  }));
  EXPECT_THAT(callers, ElementsAre("ahead"));
}

TEST(StrayDate, CostsNoWorkForTheYearsBetween) {
  TestServer server;
  const absl::Time end = server.now();
  auto fleet = SimulatedFleet(1);
  fleet[0].written = {clients::Change::kCollapse, end - kDay};
  AddFleet(server, fleet);
  Must(clients::SendFeed({fleet, {end - 3 * kDay, end}}, server.client(), /*history=*/true));
  server.Send(fleet[0].Id(), {{"Hall", Utc("2000-01-01 12:00")}}, /*history=*/true);
  Must(server.server().Run({.until = end}, server.clock()));
  EXPECT_LT(EvaluationsOf(server), 200);
  EXPECT_TRUE(std::ranges::any_of(server.Alerts(), [&](const v1::Alert& alert) {
    return alert.kind() == "INACTIVITY" && FromProto(alert.raised_at()) > end - kDay;
  }));
  const auto days = Must(server.client().AllPages<v1::ListDaySummariesResponse>(
      Parse<v1::ListDaySummariesRequest>("resident: '" + fleet[0].Id() + "'")));
  EXPECT_LT(days.days_size(), 200);
  EXPECT_EQ(days.days(0).date(), "2000-01-01");
  EXPECT_GT(days.days(days.days_size() - 3).activations(), 0);
}

}  // namespace
}  // namespace hearth::testing
