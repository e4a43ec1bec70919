#include <prometheus/registry.h>

#include <future>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/history.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/derived/status_board.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using clients::Change;
using clients::SimulatedResident;

constexpr absl::Duration kWholeDay = absl::Hours(24);

// Every step that Hearth took, with its time and words.
std::vector<std::string> AlertStory(const TestServer& server) {
  std::vector<std::string> story;
  for (const v1::Alert& alert : server.Alerts()) {
    for (const v1::AlertEntry& entry : alert.history()) {
      story.push_back(absl::StrCat(absl::FormatTime(FromProto(entry.time()), absl::UTCTimeZone()),
                                   " ", alert.resident(), " ", alert.kind(), " ",
                                   v1::AlertEntryKind_Name(entry.kind()), " ", entry.text()));
    }
  }
  std::ranges::sort(story);
  return story;
}

// Since the last restart.
uint64_t EvaluationsRun(TestServer& server) {
  for (const auto& family : server.server().metrics().Collect()) {
    if (family.name == "hearth_evaluation_duration_seconds")
      return family.metric[0].histogram.sample_count;
  }
  return 0;
}

void StepAt(TestServer& server, absl::Time time) {
  server.clock().Set(time);
  Must(server.server().Step());
}

// Lives from the server's time to `end`, and calls `deliver` with each step's events.
void LiveUntil(TestServer& server, std::span<const SimulatedResident> fleet, absl::Time end,
               absl::Duration step, const std::function<void(v1::IngestEventsRequest&)>& deliver) {
  for (absl::Time day = server.now(); day < end; day += kWholeDay) {
    std::map<absl::Time, v1::IngestEventsRequest> batches;
    for (const SimulatedResident& resident : fleet) {
      for (const auto& simulated : SimulateEvents(resident, {day, day + kWholeDay})) {
        v1::Event& event = *batches[day + absl::Ceil(simulated.time - day, step)].add_events();
        event.set_resident(resident.Id());
        event.set_sensor(std::string(clients::kSimulatedSensors[simulated.sensor].name));
        *event.mutable_time() = ToProto(simulated.time);
        event.set_value(simulated.value);
        if (simulated.battery_percent) event.set_battery_percent(*simulated.battery_percent);
      }
    }
    if (batches.contains(day)) batches[day + step].MergeFrom(batches[day]);
    for (absl::Time now = day + step; now <= std::min(end, day + kWholeDay); now += step) {
      server.clock().Set(now);
      if (batches.contains(now)) deliver(batches[now]);
      StepAt(server, now);
    }
  }
}

auto DeliverTo(const TestServer& server) {
  return [&server](v1::IngestEventsRequest& batch) {
    Must(server.client().Call<v1::IngestEventsResponse>(batch));
  };
}

TEST(Monitor, AReplayRaisesWhatTheLiveServiceDidAtTheSameTimes) {
  const absl::Time start = Utc("2026-03-27 08:00");
  const absl::Time end = start + 3 * kWholeDay;
  auto fleet = SimulatedFleet(2);
  fleet[0].written = {Change::kCollapse, Utc("2026-03-29 10:30")};
  fleet[1].written = {Change::kHubOffline, Utc("2026-03-28 15:00")};
  TestServer live(start);
  AddFleet(live, fleet);
  LiveUntil(live, fleet, end, absl::Minutes(1), DeliverTo(live));

  TestServer replayed(end);
  AddFleet(replayed, fleet);
  Must(clients::SendFeed({fleet, {start, end}}, replayed.client(), /*history=*/true));
  Must(replayed.server().Run({.until = end}, replayed.clock()));
  EXPECT_GE(live.Alerts().size(), 2);
  EXPECT_EQ(AlertStory(live), AlertStory(replayed));
}

// Takes the first home's events out of the batch, and sends them as a bridge would whose clock is
// `slow`. It is held up for a minute, at most, when its clock has changed.
void DeliverByBridge(TestServer& server, const std::string& resident, const std::string& token,
                     absl::Duration slow, v1::IngestEventsRequest& batch) {
  v1::IngestEventsRequest own;
  v1::IngestEventsRequest others;
  for (const v1::Event& event : batch.events()) {
    *(event.resident() == resident ? own : others).add_events() = event;
  }
  batch = others;
  for (v1::Event& event : *own.mutable_events()) {
    *event.mutable_time() = ToProto(FromProto(event.time()) - slow);
  }
  const absl::Time now = server.now();
  for (const absl::Time attempt : {now - absl::Minutes(1), now}) {
    server.clock().Set(attempt);
    *own.mutable_send_time() = ToProto(attempt - slow);
    const auto sent =
        clients::Client(server.server().Channel(), token).Call<v1::IngestEventsResponse>(own);
    if (attempt == now) Must(sent.status());
  }
}

// With HEARTH_LONG_TESTS set, 60 homes for a year.
TEST(Monitor, RestartsRepeatsAndClockChangesAlterNoAlert) {
  const bool is_long = std::getenv("HEARTH_LONG_TESTS") != nullptr;
  const int days = is_long ? 365 : 32;
  constexpr uint64_t kSeed = 7;
  SCOPED_TRACE(absl::StrCat("seed ", kSeed));
  const absl::Time start = Utc("2026-03-01 12:00");
  auto fleet = SimulatedFleet(is_long ? 60 : 4, kSeed);
  for (size_t i = 0; i < fleet.size(); ++i) {
    fleet[i].zone = Must(
        LoadZone(std::array{"Europe/London", "America/New_York", "Australia/Adelaide"}[i % 3]));
    fleet[i].written = {clients::kChanges[i * 7 % clients::kChanges.size()].change,
                        start + kWholeDay * (days * (70 + i % 20) / 100)};
  }
  const auto run = [&](bool disturbed) {
    TestServer server(start);
    AddFleet(server, fleet);
    std::mt19937 random(kSeed);
    v1::IngestEventsRequest earlier;
    const std::string token =
        Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                 "token { name: 'hub' role: ROLE_DEVICE resident: '" + fleet[0].Id() + "' }"))
            .secret();
    const std::array errors = {7 * kWholeDay, -absl::Hours(1), absl::Hours(2), -9500 * kWholeDay};
    LiveUntil(server, fleet, start + days * kWholeDay, absl::Minutes(15), [&](auto& batch) {
      if (disturbed) {
        // The first hub's clock is right and wrong by turns, three days at a time.
        const int64_t turn = (server.now() - start) / (3 * kWholeDay);
        DeliverByBridge(server, fleet[0].Id(), token,
                        turn % 2 == 0 ? absl::ZeroDuration() : -errors[turn / 2 % errors.size()],
                        batch);
        if (const absl::Time now = server.now(); random() % 100 == 0) {
          StepAt(server, now + errors[random() % errors.size()]);
          server.client().Call<v1::IngestEventsResponse>(batch).IgnoreError();
          server.clock().Set(now);
        }
        std::shuffle(batch.mutable_events()->pointer_begin(), batch.mutable_events()->pointer_end(),
                     random);
        if (random() % 10 == 0) DeliverTo(server)(earlier);
        if (random() % 100 == 0) earlier = batch;
        if (const absl::Time now = server.now(); random() % 50 == 0) {
          StepAt(server, now - absl::Minutes(18));  // Three minutes before the last step.
          server.clock().Set(now);
        }
      }
      DeliverTo(server)(batch);
      if (disturbed && random() % 300 == 0) server.Restart();
    });
    return AlertStory(server);
  };
  auto disturbed = std::async(std::launch::async, run, true);
  const std::vector<std::string> expected = run(false);
  EXPECT_GE(expected.size(), fleet.size() / 2);
  std::vector<std::string> story = disturbed.get();
  const size_t of_clocks = std::erase_if(
      story, [](const std::string& step) { return absl::StrContains(step, " HUB_CLOCK "); });
  EXPECT_EQ(of_clocks, days / 3);  // Each turn raises or ends one.
  EXPECT_THAT(story, ::testing::ContainerEq(expected));
  RecordProperty("steps", static_cast<int>(expected.size()));
}

TEST(Monitor, EachLocalDateIsEvaluatedOnceAtSixAcrossAClockChange) {
  TestServer server(Utc("2026-03-27 12:00"));
  server.AddResident("a", "Europe/London");
  server.Send("a", {{"Hall", server.now()}});
  std::vector<absl::Time> times;
  for (absl::Time now = server.now(); now < Utc("2026-03-30 12:00"); now += absl::Minutes(15)) {
    StepAt(server, now);
    times.resize(EvaluationsRun(server), now);
  }
  EXPECT_THAT(times, ::testing::ElementsAre(Utc("2026-03-27 12:00"), Utc("2026-03-28 06:00"),
                                            Utc("2026-03-29 05:00"), Utc("2026-03-30 05:00")));
}

class MonitorInterrupted : public ::testing::Test {
 protected:
  MonitorInterrupted() {
    AddFleet(server_, fleet_);
    SendLive(server_, fleet_, start_ - 30 * kWholeDay, start_);
    server_.RunUntil(start_ + absl::Minutes(5));
    alerts_before_ = server_.Alerts().size();
  }

  size_t NewAlerts() const { return server_.Alerts().size() - alerts_before_; }

  TestServer server_;
  const absl::Time start_ = server_.now();
  const std::vector<SimulatedResident> fleet_ = SimulatedFleet(6);
  size_t alerts_before_;
};

TEST_F(MonitorInterrupted, AWeekDownIsMadeUpFromTheHubsBacklogs) {
  const absl::Time back = start_ + 7 * kWholeDay;
  server_.clock().Set(back);
  server_.Restart();
  Must(server_.server().Step());
  SendLive(server_, fleet_, start_, back);
  LiveUntil(server_, fleet_, back + absl::Hours(3), absl::Minutes(1), DeliverTo(server_));
  EXPECT_EQ(EvaluationsRun(server_), 7 * fleet_.size());
  EXPECT_LE(NewAlerts(), 1) << ::testing::PrintToString(AlertStory(server_));
}

TEST_F(MonitorInterrupted, AWeekDownWithItsEventsLostIsNoFlood) {
  const absl::Time back = start_ + 7 * kWholeDay;
  server_.clock().Set(back);
  LiveUntil(server_, fleet_, back + 3 * kWholeDay, absl::Minutes(5), DeliverTo(server_));
  EXPECT_EQ(EvaluationsRun(server_), 11 * fleet_.size());
  EXPECT_LE(NewAlerts(), 2) << ::testing::PrintToString(AlertStory(server_));
}

TEST_F(MonitorInterrupted, AClockThatJumpsAheadAndBackSkipsNoDay) {
  StepAt(server_, start_ + 40 * kWholeDay);
  server_.RunUntil(server_.now() + absl::Minutes(10));
  const uint64_t evaluations = EvaluationsRun(server_);
  server_.clock().Set(start_ + absl::Minutes(15));
  LiveUntil(server_, fleet_, start_ + 2 * kWholeDay, absl::Minutes(5), DeliverTo(server_));
  EXPECT_EQ(EvaluationsRun(server_) - evaluations, 3 * fleet_.size());
  EXPECT_LE(NewAlerts(), 1) << ::testing::PrintToString(AlertStory(server_));
  for (const v1::Alert& alert : server_.Alerts()) {
    if (FromProto(alert.raised_at()) > server_.now()) {
      EXPECT_TRUE(alert.has_ended_at());
    }
  }
  // Summarised as empty while the clock was ahead.
  const auto page = Must(server_.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>(
      "resident: '" + fleet_[0].Id() + "' start_date: '2026-03-03'"));
  EXPECT_GT(page.days(0).activations(), 50);
}

TEST_F(MonitorInterrupted, OneFailedEvaluationStopsNoOtherAndIsShown) {
  server::Batch damage;
  damage.Put(server::ProgressKey(fleet_[0].Id()), "\xff");
  Must(server_.server().store().Write(damage));
  StepAt(server_, start_ + kWholeDay);
  server_.clock().Set(server_.now() + absl::Minutes(1));
  SendLive(server_, fleet_, start_, server_.now());
  EXPECT_TRUE(absl::IsDataLoss(server_.server().Step()));
  const auto caseload = Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>());
  for (const v1::Case& row : caseload.cases()) {
    EXPECT_EQ(row.reason().find("has failed") != std::string::npos,
              row.resident() == fleet_[0].Id());
  }
  EXPECT_EQ(EvaluationsRun(server_), 2 * fleet_.size());
}

std::vector<std::string> AlertKinds(const TestServer& server) {
  std::vector<std::string> kinds;
  for (const v1::Alert& alert : server.Alerts()) kinds.push_back(alert.kind());
  return kinds;
}

TEST(Monitor, AReturnCountsFromWhenTheAbsenceWasRecordedHoweverLateItArrives) {
  TestServer server;
  server.AddResident("a");
  server.Send("a", {{"Lounge", server.now() - absl::Minutes(4)}});
  Must(server.Call<v1::Resident, v1::SetLifeEventRequest>(absl::StrCat(
      "resident: 'a' life_event { kind: LIFE_EVENT_KIND_HOSPITAL start_time { seconds: ",
      absl::ToUnixSeconds(server.now() - kWholeDay), " } }")));
  server.RunUntil(server.now() + absl::Minutes(30));
  EXPECT_THAT(AlertKinds(server), ::testing::IsEmpty());
  server.Restart();
  server.Send("a", {{"Lounge", server.now() - absl::Minutes(20)}});
  server.RunUntil(server.now() + absl::Minutes(5));
  EXPECT_THAT(AlertKinds(server), ::testing::ElementsAre("BACK_HOME"));
}

TEST(Monitor, ACollapseIsFoundThoughMonitoringStartsLateAndTheGardenIsBusy) {
  TestServer server;
  auto fleet = SimulatedFleet(1);
  fleet[0].written = {Change::kCollapse, Utc("2026-03-01 10:30")};
  AddFleet(server, fleet);
  Must(clients::SendFeed({fleet, {server.now() - 20 * kWholeDay, server.now()}}, server.client(),
                         /*history=*/true));
  for (int i = 0; i < 20; ++i) {
    server.Send(fleet[0].Id(), {{"Garden Motion", server.now() - absl::Minutes(i * i * 3 + 1)}});
  }
  server.RunUntil(server.now() + absl::Minutes(5));
  EXPECT_THAT(AlertKinds(server), ::testing::ElementsAre("INACTIVITY"));
}

TEST(Monitor, OldHistoryAloneIsNotMonitored) {
  TestServer server;
  server.AddResident("a");
  server.Send("a", {{"Hall", server.now() - 3 * kWholeDay}});
  server.RunUntil(server.now() + kWholeDay);
  EXPECT_THAT(server.Alerts(), ::testing::IsEmpty());
  EXPECT_EQ(EvaluationsRun(server), 0);
}

TEST(Monitor, FollowsResidentsHoweverManyChangeBetweenTwoSteps) {
  for (const int edits : {1, 5000}) {
    TestServer server;
    for (const std::string id : {"ended", "erased", "edited", "new"}) server.AddResident(id);
    for (const std::string id : {"ended", "erased"}) server.Send(id, {{"Hall", server.now()}});
    server.RunUntil(server.now() + absl::Minutes(5));
    const uint64_t evaluations = EvaluationsRun(server);

    server.Send("new", {{"Hall", server.now()}});
    Must(server.Call<v1::EraseResidentResponse, v1::EraseResidentRequest>("resident: 'erased'"));
    const auto edit = [&](const std::string& id, const std::string& text) {
      Must(server.server().writer().Edit(id, [&](v1::Resident& resident) {
        resident.MergeFrom(Parse<v1::Resident>(text));
        return absl::OkStatus();
      }));
    };
    edit("ended", "monitoring: MONITORING_ENDED");
    for (int i = 0; i < edits; ++i) edit("edited", absl::StrCat("display_name: '", i, "'"));
    server.RunUntil(server.now() + 2 * kWholeDay);

    EXPECT_EQ(EvaluationsRun(server) - evaluations, 3);
    EXPECT_THAT(
        server.Alerts(),
        ::testing::AllOf(::testing::Not(::testing::IsEmpty()),
                         ::testing::Each(::testing::Property(&v1::Alert::resident, "new"))));
  }
}

TEST(Monitor, AWatchResumesWithoutAGap) {
  TestServer server;
  server.AddResident("a");
  v1::WatchAlertsRequest request;
  const auto catch_up = [&] {
    std::vector<std::string> ids;
    v1::WatchAlertsResponse response;
    Must(server.client().Watch(v1::WatchAlertsRequest(request), response, [&] {
      request.set_cursor(response.cursor());
      if (response.has_alert()) ids.push_back(response.alert().id());
      return response.has_alert();
    }));
    return ids;
  };
  RaiseFor(server, "a");
  RaiseFor(server, "a");
  EXPECT_THAT(catch_up(), ::testing::ElementsAre("1", "2"));
  RaiseFor(server, "a");
  Must(server.Call<v1::Alert, v1::WorkAlertRequest>("alert: '1' acknowledge: true"));
  server.Restart();
  EXPECT_THAT(catch_up(), ::testing::ElementsAre("3", "1"));
  EXPECT_THAT(catch_up(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace hearth::testing
