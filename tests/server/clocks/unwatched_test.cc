#include "tests/server/clocks/clocked_home.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_F(ClockedHome, AHubThatNeverConnectsIsReportedOnceUntilItDoes) {
  server_.AddResident("history only");
  server_.RunUntil(now() + absl::Hours(23));
  EXPECT_THAT(Alerts(), IsEmpty());
  server_.RunUntil(now() + absl::Hours(2));
  Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: 'a' team: 'north' }"));
  server_.Restart();
  server_.RunUntil(now() + absl::Minutes(10));
  EXPECT_THAT(Alerts(), ElementsAre("HUB_NEVER_CONNECTED"));
  EXPECT_EQ(Row().state(), v1::CASE_STATE_CANNOT_SEE);
  EXPECT_THAT(Row().reason(), HasSubstr("Nobody is watching"));

  Must(server_.Call<v1::Alert, v1::WorkAlertRequest>("alert: '1' close: ALERT_OUTCOME_REAL"));
  EXPECT_EQ(Row().state(), v1::CASE_STATE_CANNOT_SEE);
  Live(absl::Minutes(10), absl::ZeroDuration());
  EXPECT_THAT(Alerts(), ElementsAre("HUB_NEVER_CONNECTED ended"));
  EXPECT_EQ(Row().state(), v1::CASE_STATE_LEARNING);
}

TEST_F(ClockedHome, AHubIsNoLongerAwaitedOnceItsTokenIsRevoked) {
  server_.RunUntil(now() + absl::Hours(25));
  Must(server_.Call<v1::Token, v1::RevokeTokenRequest>("name: 'hub'"));
  server_.RunUntil(now() + absl::Minutes(5));
  EXPECT_THAT(Alerts(), ElementsAre("HUB_NEVER_CONNECTED ended"));
  EXPECT_EQ(Row().state(), v1::CASE_STATE_NOT_MONITORED);
}

TEST(ChangedChecks, TriageNamesThem) {
  TestServer server;
  const auto fleet = SimulatedFleet(1);
  AddFleet(server, fleet);
  SendLive(server, fleet, server.now() - 20 * kDay, server.now());
  server.RunUntil(server.now() + absl::Minutes(1));
  const auto row_with = [&](const std::string& settings) {
    Must(server.Call<v1::Resident, v1::UpdateResidentRequest>(
        "resident { id: '" + fleet[0].Id() + "' alert_settings {" + settings + "} }"));
    return Must(server.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>()).cases(0);
  };
  EXPECT_EQ(row_with("").reason(), "Nothing unusual has been seen.");
  const std::string fixed = "safety { kind: 'DOOR_LEFT_OPEN' limit { seconds: 1800 } }";
  EXPECT_EQ(row_with(fixed).reason(), "No alert, with 1 safety check on a fixed limit.");
  const v1::Case row = row_with(
      fixed + "safety { kind: 'INACTIVITY' off: true } safety { kind: 'OUT_AT_NIGHT' off: true }");
  EXPECT_EQ(row.reason(), "No alert, with 2 safety checks turned off.");
  EXPECT_EQ(row.caveat(),
            "The safety check “An outside door left open” is set to alert after 30 minutes with "
            "the door open. The safety check “Unusual silence” is turned off. The safety check "
            "“Out at night, and not back” is turned off.");
}

}  // namespace
}  // namespace hearth::testing
