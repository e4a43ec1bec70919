#include "tests/server/clocks/clocked_home.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class WrongHub : public ClockedHome, public ::testing::WithParamInterface<absl::Duration> {};

// The last two are in the years 2000 and 1970.
INSTANTIATE_TEST_SUITE_P(Slow, WrongHub,
                         ::testing::Values(absl::Minutes(45), absl::Hours(2), -absl::Minutes(45),
                                           -7 * kDay, 9500 * kDay, 20500 * kDay));

TEST_P(WrongHub, IsMonitoredAndReportedUntilItsClockIsRight) {
  const absl::Time start = now();
  Live(absl::Minutes(20), GetParam());
  EXPECT_THAT(StoredTimes(), ::testing::Each(::testing::Gt(start)));
  EXPECT_EQ(Resident().monitoring(), v1::MONITORING_ON);
  Live(absl::Hours(2), GetParam());
  server_.Restart();
  Live(absl::Minutes(5), GetParam());
  EXPECT_EQ(FromProto(Row().last_movement_time()), now());
  EXPECT_THAT(Alerts(), ElementsAre("HUB_CLOCK"));
  EXPECT_THAT(Row().reason(), HasSubstr(GetParam() > absl::ZeroDuration() ? "slow" : "fast"));

  Live(absl::Hours(1), absl::ZeroDuration());
  EXPECT_EQ(StoredTimes().back(), now());
  EXPECT_THAT(Alerts(), ElementsAre("HUB_CLOCK ended"));
}

TEST_P(WrongHub, ThatWasRightIsOfflineOnlyWhenItStops) {
  Live(absl::Hours(2), absl::ZeroDuration(), absl::Minutes(10));
  Live(absl::Hours(2), GetParam(), absl::Minutes(10));
  EXPECT_THAT(Alerts(), ElementsAre("HUB_CLOCK"));
  server_.RunUntil(now() + absl::Minutes(40));
  EXPECT_THAT(Alerts(), ElementsAre("HUB_CLOCK", "HUB_OFFLINE"));
}

TEST_P(WrongHub, RepeatsAreKnownFromBeforeAndAfterTheCorrectionAndARestart) {
  const auto taken = Live(absl::Minutes(40), GetParam());
  ASSERT_GE(taken.size(), 6);
  server_.Restart();
  for (const v1::IngestEventsRequest& batch : taken) EXPECT_EQ(Must(Send(batch)).stored(), 0);
}

TEST_P(WrongHub, ThatStatesItsTimeLosesAndMisplacesNothing) {
  const absl::Time happened = now() - absl::Hours(3);
  v1::IngestEventsRequest backlog = BatchAt(happened - GetParam());
  const auto attempt = [&] {
    *backlog.mutable_send_time() = ToProto(now() - GetParam());
    return Send(backlog);
  };
  EXPECT_TRUE(absl::IsUnavailable(attempt().status()));
  server_.RunUntil(now() + absl::Minutes(1));
  EXPECT_EQ(Must(attempt()).stored(), 2);
  server_.RunUntil(now() + absl::Milliseconds(1234));
  EXPECT_EQ(Must(attempt()).repeated(), 2);
  EXPECT_THAT(StoredTimes(), ElementsAre(happened, happened));
}

v1::IngestEventsRequest WithPress(v1::IngestEventsRequest batch, absl::Time time) {
  v1::Event& press = *batch.add_events();
  press.set_sensor("Pendant");
  *press.mutable_time() = ToProto(time);
  return batch;
}

TEST_P(WrongHub, ThatStatesNoTimeHasItsPressToldAtOnceAndOnlyOnce) {
  Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' sensors { name: 'Pendant' } }"));
  Must(Send(WithPress({}, now() - GetParam())));
  ASSERT_THAT(Alerts(), ElementsAre("CALL_BUTTON_PRESSED"));
  if (GetParam() == 9500 * kDay) {
    EXPECT_THAT(server_.Alerts()[0].summary(), HasSubstr("it may have been just now"));
  }
  Live(absl::Minutes(20), GetParam());
  EXPECT_THAT(Alerts(), ElementsAre("CALL_BUTTON_PRESSED", "HUB_CLOCK"));
  EXPECT_EQ(server_.Alerts()[0].history_size(), 1);
}

TEST_F(ClockedHome, APressInTheBacklogOfASlowHubIsToldWhenItsClockIsFound) {
  const absl::Duration slow = 3 * kDay;
  Must(Send(WithPress(BatchAt(now() - slow), now() - slow - absl::Hours(2))));
  EXPECT_THAT(Alerts(), IsEmpty());
  Live(absl::Minutes(20), slow);
  ASSERT_THAT(Alerts(), ElementsAre("CALL_BUTTON_PRESSED", "HUB_CLOCK"));
  EXPECT_THAT(server_.Alerts()[0].summary(), HasSubstr("pressed at 06:00 on Mon 2 Mar."));
}

TEST_F(ClockedHome, AQuickPulseRaisesNothingBeforeTheSlowClockIsFound) {
  Live(absl::Minutes(12), absl::Minutes(45), absl::Minutes(1));
  EXPECT_THAT(Alerts(), IsEmpty());
}

TEST_F(ClockedHome, ABacklogAnImportAndHourlyUploadsAreNoWrongClock) {
  for (absl::Time time = now() - absl::Hours(5); time < now(); time += absl::Minutes(5)) {
    Must(Send(BatchAt(time)));
    server_.RunUntil(now() + absl::Minutes(2));
  }
  for (int i = 0; i < 6; ++i) {
    server_.RunUntil(now() + absl::Minutes(5));
    v1::IngestEventsRequest import = BatchAt(now() - kDay);
    import.set_history(true);
    Must(Send(import));
  }
  Live(absl::Hours(5), absl::Minutes(45), absl::Hours(1));
  EXPECT_THAT(Resident().clock_corrections(), IsEmpty());
}

TEST_F(ClockedHome, AHubWhoseEventsGoOnComingLateIsOfflineInTheEnd) {
  Live(absl::Hours(1), absl::ZeroDuration());
  for (int i = 0; i < 20; ++i) {
    Live(absl::Minutes(5), absl::Hours(3 + i % 2) + absl::Seconds(1));
    if (i == 12) {
      EXPECT_THAT(Alerts(), IsEmpty());
    }
  }
  EXPECT_THAT(Alerts(), ElementsAre("HUB_OFFLINE"));
}

TEST_F(ClockedHome, ACorrectionTouchesNoOtherTimesAndEndsWhenTheHubIsReplaced) {
  Live(absl::Hours(1), -absl::Hours(1));
  v1::IngestEventsRequest untimed = BatchAt(now() + absl::Seconds(1));
  untimed.set_server_timed(true);
  Must(Send(untimed));
  EXPECT_EQ(StoredTimes().back(), now() + absl::Seconds(1));

  token_ = NewToken("new hub");
  Live(absl::Minutes(5), absl::ZeroDuration());
  EXPECT_EQ(StoredTimes().back(), now());
  Live(absl::Hours(25), absl::ZeroDuration(), absl::Minutes(20));
  EXPECT_THAT(Alerts(), ::testing::Contains("HUB_CLOCK ended"));
}

}  // namespace
}  // namespace hearth::testing
