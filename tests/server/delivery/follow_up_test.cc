// Attempts, an alert's return and the handover, through the API on the simulated clock.
#include <gmock/gmock.h>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/follow_up.pb.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/people/staff_book.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

// It is noon. The north's shifts change at 08:00 and 20:00.
class FollowUpTest : public ::testing::Test {
 protected:
  FollowUpTest() {
    Must(server_.server().staff().Edit([](alerting::Staffing& all) {
      all.teams["north"] = Parse<v1::Team>(
          "name: 'north' timezone: 'UTC' shifts {staff: 'day' start: '08:00' end: '20:00'}"
          "shifts {staff: 'night' start: '20:00' end: '08:00'}");
      all.teams["south"].set_name("south");
      return absl::OkStatus();
    }));
    for (const std::string team : {"north", "south"}) {
      Must(server_.Call<v1::Resident, v1::CreateResidentRequest>(
          "resident {id: '" + team + "-flat' timezone: 'UTC' team: '" + team + "'}"));
    }
  }

  void Sound(const std::string& resident, const std::string& alarm = "Pendant") {
    server_.Send(resident, {{alarm, server_.now()}});
  }
  void Raise(const std::string& resident, alerting::Finding finding) {
    const server::HomePtr home = server_.server().residents().FindListed(resident);
    const alerting::EpisodeStep step{.finding = std::move(finding)};
    Must(server_.server().desk().Report(home ? &home->resident : nullptr, {&step, 1}));
  }
  clients::Client CoordinatorOf(const std::string& team) {
    return {server_.server().Channel(),
            Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                     "token {name: '" + team + "' role: ROLE_COORDINATOR teams: '" + team + "'}"))
                .secret()};
  }
  void Work(const std::string& request) {
    Must(server_.Call<v1::Alert, v1::WorkAlertRequest>(request));
  }
  absl::Status Attempt(const std::string& request) {
    return server_.Call<v1::LogAttemptResponse, v1::LogAttemptRequest>(request).status();
  }
  int Waiting() {
    return Must(server_.Call<v1::ListWaitingAlertsResponse, v1::ListWaitingAlertsRequest>())
        .total();
  }
  v1::Handover Handover(const std::string& request) {
    return Must(server_.Call<v1::Handover, v1::GetHandoverRequest>(request));
  }
  static std::string Ids(const google::protobuf::RepeatedPtrField<v1::AlertOfHome>& items) {
    std::string ids;
    for (const v1::AlertOfHome& item : items) ids += item.alert().id();
    return ids;
  }

  TestServer server_;
};

TEST_F(FollowUpTest, AnAttemptTakesTheAlertAndPutsOffItsReturn) {
  Sound("north-flat");
  EXPECT_TRUE(absl::IsInvalidArgument(Attempt("alert: '1'")));
  EXPECT_TRUE(
      absl::IsInvalidArgument(Attempt("alert: '1' result: ATTEMPT_RESULT_SPOKE whom: 'a\\nb'")));
  EXPECT_EQ(Waiting(), 1);
  Must(Attempt("alert: '1' result: ATTEMPT_RESULT_NO_ANSWER"));
  server_.RunUntil(Utc("2026-03-02 12:10"));
  Must(Attempt("alert: '1' result: ATTEMPT_RESULT_GOING"));
  server_.Restart();
  server_.RunUntil(Utc("2026-03-02 12:39"));
  EXPECT_EQ(Waiting(), 0);
  server_.RunUntil(Utc("2026-03-02 12:40"));
  EXPECT_EQ(Waiting(), 1);
  EXPECT_EQ(server_.Alerts()[0].history().rbegin()->kind(), v1::ALERT_ENTRY_KIND_RETURNED);

  Work("alert: '1' close: ALERT_OUTCOME_REAL");
  server_.RunUntil(Utc("2026-03-02 13:30"));
  EXPECT_EQ(Waiting(), 0);
}

TEST_F(FollowUpTest, AHandoverHasTheShiftsEntriesAndAllThatIsOpen) {
  Sound("north-flat");
  Sound("north-flat", "Smoke alarm");
  Sound("north-flat", "Gas alarm");
  Sound("south-flat");
  Work("alert: '2' close: ALERT_OUTCOME_FALSE_ALARM");
  server_.clock().Set(Utc("2026-03-02 21:00"));
  Work("alert: '3' close: ALERT_OUTCOME_REAL");

  const v1::Handover of_day = Handover("team: 'north'");
  EXPECT_EQ(FromProto(of_day.start_time()), Utc("2026-03-02 08:00"));
  EXPECT_EQ(Ids(of_day.finished()), "32");
  EXPECT_EQ(of_day.shifts().rbegin()->staff(0), "day");

  server_.clock().Set(Utc("2026-03-03 07:50"));
  const v1::Handover of_night = Handover("team: 'north'");
  EXPECT_EQ(FromProto(of_night.start_time()), Utc("2026-03-02 20:00"));
  ASSERT_EQ(Ids(of_night.open()), "1");
  EXPECT_EQ(of_night.open(0).alert().history_size(), 0);
  ASSERT_EQ(Ids(of_night.finished()), "3");
  EXPECT_EQ(of_night.finished(0).alert().history(0).kind(), v1::ALERT_ENTRY_KIND_CLOSED);
  EXPECT_EQ(Handover("").open_size(), 2);
}

TEST_F(FollowUpTest, AnAlertAboutTheFleetWaitsForEachTeamUntilThatTeamTakesIt) {
  Raise("", {.category = v1::ALERT_CATEGORY_EQUIPMENT,
             .kind = "FLEET_SILENT",
             .severity = v1::ALERT_SEVERITY_URGENT,
             .homes = {"north-flat", "south-flat"}});
  const clients::Client north = CoordinatorOf("north");
  const clients::Client south = CoordinatorOf("south");
  const auto waiting_for = [](const clients::Client& team) {
    return Must(team.Call<v1::ListWaitingAlertsResponse>(v1::ListWaitingAlertsRequest())).total();
  };
  const auto take = Parse<v1::WorkAlertRequest>("alert: '1' acknowledge: true");
  EXPECT_EQ(Must(north.Call<v1::Alert>(take)).state(), v1::ALERT_STATE_ACKNOWLEDGED);
  EXPECT_EQ(Must(north.Call<v1::Alert>(take)).history_size(), 2);
  EXPECT_EQ(waiting_for(north), 0);
  EXPECT_EQ(waiting_for(south), 1);
  EXPECT_EQ(Waiting(), 1);
  Must(south.Call<v1::Alert>(take));
  EXPECT_EQ(Waiting(), 0);
}

TEST_F(FollowUpTest, TodayAndTheHandoverHaveOneOrderWithAnUnseenHomeAboveAWarning) {
  using enum v1::AlertCategory;
  using enum v1::AlertSeverity;
  int homes = 0;
  for (const auto& [category, severity] :
       {std::pair(ALERT_CATEGORY_BEHAVIOUR, ALERT_SEVERITY_WARNING),
        {ALERT_CATEGORY_SAFETY, ALERT_SEVERITY_WARNING},
        {ALERT_CATEGORY_EQUIPMENT, ALERT_SEVERITY_URGENT},
        {ALERT_CATEGORY_SAFETY, ALERT_SEVERITY_URGENT},
        {ALERT_CATEGORY_SAFETY, ALERT_SEVERITY_URGENT},
        {ALERT_CATEGORY_SAFETY, ALERT_SEVERITY_URGENT}}) {
    const std::string id = std::to_string(++homes);
    server_.AddResident(id);
    server_.Send(id, {{"Kitchen", server_.now()}});
    Must(server_.server().Step());
    Raise(id, {.category = category, .kind = "KIND", .severity = severity});
  }
  Work("alert: '4' acknowledge: true");
  Work("alert: '6' snooze_for {seconds: 600}");
  std::string today;
  for (const auto list = Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>());
       const v1::Case& row : list.cases()) {
    today += row.alert().id();
  }
  EXPECT_EQ(today, "543261");
  EXPECT_EQ(Ids(Handover("").open()), today);
}

TEST_F(FollowUpTest, ATeamSeesOnlyItsOwn) {
  Sound("north-flat");
  Sound("south-flat");
  const clients::Client north = CoordinatorOf("north");
  const auto waiting =
      Must(north.Call<v1::ListWaitingAlertsResponse>(v1::ListWaitingAlertsRequest()));
  EXPECT_EQ(Ids(waiting.alerts()), "1");
  EXPECT_EQ(waiting.total(), 1);
  const auto handover = Must(north.Call<v1::Handover>(v1::GetHandoverRequest()));
  EXPECT_EQ(Ids(handover.open()), "1");
  EXPECT_THAT(handover.teams(), ::testing::ElementsAre("north"));
  EXPECT_TRUE(absl::IsNotFound(
      north.Call<v1::Handover>(Parse<v1::GetHandoverRequest>("team: 'south'")).status()));
  EXPECT_TRUE(absl::IsNotFound(north
                                   .Call<v1::LogAttemptResponse>(Parse<v1::LogAttemptRequest>(
                                       "alert: '2' result: ATTEMPT_RESULT_SPOKE"))
                                   .status()));
}

}  // namespace
}  // namespace hearth::testing
