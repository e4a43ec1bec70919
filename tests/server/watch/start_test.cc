// The first minutes after a start.
#include <prometheus/registry.h>

#include <random>

#include "absl/time/clock.h"
#include "server/records/alert_book.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;

class Start : public ::testing::TestWithParam<int> {
 protected:
  void RestartAt(absl::Time time) {
    server_.clock().Set(time);
    server_.Restart();
  }

  // Someone who walks about all day and night until `last`, with a fixed limit of two hours.
  void AddWalker(const std::string& id, absl::Time last) {
    if (server_.now() != last) RestartAt(last);
    Must(server_.Call<v1::Resident, v1::CreateResidentRequest>(
        "resident { id: '" + id +
        "' timezone: 'UTC' monitoring: MONITORING_ON "
        "alert_settings { safety { kind: 'INACTIVITY' limit { seconds: 7200 } } } }"));
    std::vector<TestServer::Event> events;
    std::minstd_rand random(1);
    for (absl::Time time = last; time > last - absl::Hours(4 * 24);
         time -= absl::Seconds(600 + random() % 3000)) {
      events.push_back({"Kitchen", time - absl::Seconds(40)});
      events.push_back({"Hallway", time - absl::Seconds(20)});
      events.push_back({"Lounge", time});
    }
    server_.Send(id, events, /*history=*/true);
  }

  void AwaitRoundOf(absl::Time time) {
    const auto has_run = [&] {
      return std::ranges::any_of(server_.server().metrics().Collect(), [&](const auto& family) {
        return family.name == "hearth_last_check_timestamp_seconds" &&
               family.metric[0].gauge.value >= static_cast<double>(absl::ToUnixSeconds(time));
      });
    };
    for (int tries = 0; !has_run(); ++tries) {
      ASSERT_LT(tries, 6000);
      absl::SleepFor(absl::Milliseconds(10));
    }
  }

  std::vector<std::string> SilentResidents() {
    std::vector<std::string> residents;
    server_.server().alerts().VisitCurrent([&](const server::AlertBook::Brief& alert) {
      if (alert.kind == "INACTIVITY") residents.push_back(alert.resident);
    });
    return residents;
  }

  int CountKept(server::Table table) {
    int count = 0;
    Must(server_.server().store().Scan({server::Key(table)},
                                       [&](auto, auto) { return ++count > 0; }));
    return count;
  }

  TestServer server_{Utc("2026-03-02 09:00")};
};

// The larger fleet is too large to learn at once, so its first round goes by guesses.
INSTANTIATE_TEST_SUITE_P(Homes, Start, ::testing::Values(1, 70));

TEST_P(Start, WhatWasDueBeforeTheStopIsRaisedAtOnceAndTheRestWaitsForItsHub) {
  AddWalker("due before", Utc("2026-03-02 09:30"));
  AddWalker("due since", Utc("2026-03-02 10:10"));
  AddWalker("moved since", Utc("2026-03-02 10:10"));
  for (int i = 0; i < GetParam(); ++i) AddWalker(std::to_string(i), Utc("2026-03-02 11:59"));
  RestartAt(Utc("2026-03-02 12:20"));
  const server::Listener any = {"127.0.0.1"};
  Must(server_.server().Serve({any, any, any}, {}));
  const clients::Client hub(server_.server().Channel(), server_.server().admin_token());
  AwaitRoundOf(server_.now());
  EXPECT_THAT(SilentResidents(), ElementsAre("due before"));

  auto backlog =
      Parse<v1::IngestEventsRequest>("resident: 'moved since' events { sensor: 'Kitchen' }");
  *backlog.mutable_events(0)->mutable_time() = ToProto(Utc("2026-03-02 12:05"));
  Must(hub.Call<v1::IngestEventsResponse>(backlog));
  for (int minute = 0; minute < 2; ++minute) {
    server_.clock().Set(server_.now() + absl::Minutes(1));
    AwaitRoundOf(server_.now());
  }
  EXPECT_THAT(SilentResidents(), ElementsAre("due before", "due since"));
}

TEST_F(Start, ARestartReadsNoHistoryUnlessALateEventHasChangedIt) {
  AddWalker("a", Utc("2026-03-02 11:00"));
  server_.RunUntil(server_.now() + absl::Minutes(1));
  server::Batch batch;
  batch.DeleteAll(server::Key(server::Table::kDay));
  Must(server_.server().store().Write(batch));
  server_.Restart();
  server_.RunUntil(Utc("2026-03-02 13:10"));
  EXPECT_EQ(CountKept(server::Table::kDay), 0);
  EXPECT_THAT(SilentResidents(), ElementsAre("a"));

  server_.Restart();
  server_.Send("a", {{"Kitchen", Utc("2026-03-02 05:50")}});
  server_.RunUntil(server_.now() + absl::Minutes(1));
  EXPECT_GT(CountKept(server::Table::kDay), 0);
}

}  // namespace
}  // namespace hearth::testing
