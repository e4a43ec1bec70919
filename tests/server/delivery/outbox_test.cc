#include <condition_variable>
#include <random>

#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

TEST_F(OutboxTest, BacksOffAndKeepsTheIdAcrossARestart) {
  const DeliveryConfig config = ConfigWith({"a"}, kHook + "routes.r = {to = ['a', 'hook']}");
  Restart(config);
  down_["hook"] = {"refused"};
  const absl::Time start = clock_.Now();
  RaiseSafety();
  for (int second = 0; second < 100; ++second) Pass(absl::Seconds(second > 0));
  std::vector<int> seconds;
  for (const absl::Time time : tried_["hook"])
    seconds.push_back(absl::ToInt64Seconds(time - start));
  EXPECT_THAT(seconds, ElementsAre(0, 1, 3, 7, 15, 31, 61, 91));
  EXPECT_THAT(Deliveries(), ElementsAre("a raised delivered", "hook raised retrying"));
  EXPECT_THAT(Health().problems(), ElementsAre("Messages are not reaching \"hook\": refused"));

  const std::string id = Described().deliveries(1).id();
  down_.clear();
  Restart(config);
  Pass();
  EXPECT_THAT(Take("hook"), ElementsAre(HasSubstr("webhook-id: " + id)));
  EXPECT_THAT(Take("a"), SizeIs(1));
  EXPECT_EQ(Described().deliveries(1).attempts_size(), 9);
  EXPECT_THAT(Health().problems(), IsEmpty());
}

TEST_F(OutboxTest, HeedsRetryAfterAndKeepsAnAlertsMessagesInOrder) {
  Restart(ConfigWith({}, kHook + "routes.r = {to = 'hook'}"));
  down_["hook"] = {"busy", absl::Seconds(120)};
  RaiseSafety();
  Pass();
  down_.clear();
  Work([](auto& request) { request.set_acknowledge(true); });
  End();
  Pass(absl::Seconds(119));
  EXPECT_THAT(Take("hook"), IsEmpty());
  Pass(absl::Seconds(1));
  EXPECT_THAT(Take("hook"), ElementsAre(HasSubstr("alert.raised"), HasSubstr("alert.acknowledged"),
                                        HasSubstr("alert.ended")));
}

TEST_F(OutboxTest, GoesOnToTheSecondContactUnlessSomeoneAcknowledges) {
  const DeliveryConfig config = ConfigWith({"a", "b"}, "routes.r = {to = 'a', escalate_to = 'b'}");
  Restart(config);
  RaiseSafety();
  Raise(v1::ALERT_CATEGORY_SAFETY, "r2");
  Pass(absl::Minutes(14));
  Work([](auto& request) { request.set_acknowledge(true); });
  EXPECT_THAT(Deliveries(), ElementsAre("a raised delivered", "b escalated cancelled"));
  EXPECT_THAT(Take("b"), IsEmpty());
  Restart(config);
  Pass(absl::Minutes(1));
  EXPECT_THAT(Take("b"), ElementsAre(AllOf(HasSubstr("Seen at r2"), HasSubstr("second contact"))));
}

TEST_F(OutboxTest, SendsOneDigestWithoutWhatWasClosedMeanwhile) {
  Restart(ConfigWith({"a"}, "routes.r = {to = 'a', digest = '08:00'}"));
  for (const char* resident : {"r1", "r1", "r2"}) Raise(v1::ALERT_CATEGORY_BEHAVIOUR, resident);
  Work([](auto& request) { request.set_close(v1::ALERT_OUTCOME_EXPECTED); });
  Pass(absl::Hours(12) - absl::Seconds(1));
  EXPECT_THAT(Take("a"), IsEmpty());
  EXPECT_EQ(Health().waiting(), 2);
  Pass(absl::Seconds(1));
  EXPECT_THAT(Take("a"), ElementsAre(AllOf(HasSubstr("digest: 2 alerts"), HasSubstr("Alert 2"),
                                           HasSubstr("Alert 3"), Not(HasSubstr("Alert 1")))));
}

TEST_F(OutboxTest, ARetryKeepsQuietHours) {
  Restart(ConfigWith({"a"}, "routes.r = {to = 'a', quiet_hours = '21:00-07:00'}"));
  down_["a"] = {"refused"};
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Pass();
  down_.clear();
  Pass(absl::Hours(7));
  EXPECT_THAT(Take("a"), IsEmpty());
  Pass(absl::Hours(4));
  EXPECT_THAT(Take("a"), SizeIs(1));
}

TEST_F(OutboxTest, AnUnsentMessageOutlivesChangesOfConfig) {
  Restart(ConfigWith({"old"}, "routes.r = {to = 'old', digest = '08:00'}"));
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  End();
  Restart({});
  EXPECT_THAT(Deliveries(), UnorderedElementsAre("old digest cancelled", " unrouted cancelled"));
  EXPECT_THAT(Health().problems(), ElementsAre(HasSubstr("No route is set up")));

  const DeliveryConfig renamed = ConfigWith({"new"}, "routes.r = {to = 'new'}");
  for (int start = 0; start < 2; ++start) {
    Restart(renamed);
    Pass(absl::Hours(24));
  }
  EXPECT_THAT(Take("new"), ElementsAre(HasSubstr("Seen at r1")));
  EXPECT_THAT(Take("old"), IsEmpty());
}

TEST_F(OutboxTest, AnUnroutedAlertIsReportedAndGoesOnceARouteMatches) {
  Restart(ConfigWith({"south"}, "routes.r = {to = 'south', teams = 'south'}"));
  RaiseSafety();
  Pass();
  EXPECT_THAT(Deliveries(), ElementsAre(" unrouted cancelled"));
  EXPECT_THAT(Health().problems(), ElementsAre(HasSubstr("No route matches 1 of the open alerts"),
                                               "No route takes safety alerts about r1."));
  MoveToTeam("south");
  Pass(absl::Minutes(1));
  EXPECT_THAT(Take("south"), SizeIs(1));
  EXPECT_THAT(Health().problems(), IsEmpty());
}

class OutboxOfTwoTeams : public OutboxTest {
 protected:
  OutboxOfTwoTeams() {
    Restart(ConfigWith({"north", "south"}, R"(
        routes.n = {to = 'north', teams = 'north', digest = '08:00'}
        routes.s = {to = 'south', teams = 'south'})"));
  }
};

TEST_F(OutboxOfTwoTeams, AHeldMessageFollowsTheResidentToANewTeam) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  MoveToTeam("south");
  Pass(absl::Hours(12));
  EXPECT_THAT(Deliveries(), ElementsAre("south raised delivered", "north digest cancelled"));
}

TEST_F(OutboxOfTwoTeams, ATeamIsToldWhenItsHomeJoinsAFleetAlert) {
  Step("", {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                        .severity = v1::ALERT_SEVERITY_URGENT,
                        .homes = {"r1"}}});
  Pass();
  EXPECT_THAT(Take("south"), IsEmpty());
  Step("", {v1::ALERT_ENTRY_KIND_SEEN_AGAIN, "1", {.homes = {"r2"}}});
  Pass();
  EXPECT_THAT(Take("north"), ElementsAre(HasSubstr("Homes: r1.")));
  EXPECT_THAT(Take("south"), ElementsAre(HasSubstr("Homes: r2.")));
}

TEST_F(OutboxTest, KeepsAlertmanagerTrueThroughRestartsWorseningAndTheEnd) {
  const DeliveryConfig config = ConfigWith({}, kAlertmanager + "routes.r = {to = 'am'}");
  const auto firing = HasSubstr(R"("endsAt":"2026-03-11)");
  const auto resolved = HasSubstr(R"("endsAt":"2026-03-10)");
  Restart(config);
  RaiseSafety();
  Pass();
  Pass(absl::Minutes(5));
  Restart(config);
  Pass();
  EXPECT_THAT(Take("am"), AllOf(SizeIs(3), testing::Each(AllOf(firing, Not(resolved)))));

  Step("r1", {v1::ALERT_ENTRY_KIND_WORSENED, "1", {.severity = v1::ALERT_SEVERITY_URGENT}});
  Pass();
  EXPECT_THAT(Take("am"), ElementsAre(testing::ContainsRegex("03-11.*urgent.*03-10.*warning")));

  Restart(ConfigWith({}, kAlertmanager + "routes.r = {to = 'am', teams = 'south'}"));
  Pass();
  EXPECT_THAT(Take("am"), ElementsAre(AllOf(resolved, Not(firing))));
  Restart(config);
  Pass();
  EXPECT_THAT(Take("am"), ElementsAre(firing));

  End();
  Pass();
  Pass(absl::Minutes(5));
  EXPECT_THAT(Take("am"), AllOf(SizeIs(2), testing::Each(AllOf(resolved, Not(firing)))));
  for (int minute = 0; minute < 20; ++minute) Pass(absl::Minutes(1));
  EXPECT_THAT(Take("am"), SizeIs(14));
}

TEST_F(OutboxTest, ErasesOneResidentsMessagesAndResolvesTheirAlerts) {
  Restart(
      ConfigWith({"a", "b"}, kAlertmanager + "routes.r = {to = ['a', 'am'], escalate_to = 'b'}"));
  down_["a"] = {"refused"};
  Raise(v1::ALERT_CATEGORY_SAFETY, "r2");
  Pass();
  const int of_the_other = StoredRecords();
  RaiseSafety();
  Pass();
  RaiseSafety();  // The sender has not seen this one yet.
  Take("am");
  Erase({"2", "3"});
  Pass();
  EXPECT_EQ(StoredRecords(), of_the_other);
  EXPECT_THAT(Take("am"), ElementsAre(testing::ContainsRegex("endsAt...2026-03-10.*r1")));
  down_.clear();
  Pass(absl::Hours(1));
  for (const char* name : {"a", "b", "am"}) {
    EXPECT_THAT(Take(name), ElementsAre(AllOf(HasSubstr("at r2"), Not(HasSubstr("r1.")))));
  }
}

TEST_F(OutboxTest, DoesNotRecordATransferThatAnErasureOvertook) {
  int sent = 0;
  for (const std::string& recipient :
       {kHook + "routes.r.to = 'hook'", kAlertmanager + "routes.r.to = 'am'"}) {
    Restart(ConfigWith({}, recipient), [&](const Transfer& transfer, auto&) -> SendResult {
      if (sent++ == 0) Erase({"1", "2"});
      return {NameIn(transfer) == "hook" ? "refused" : ""};
    });
    sent = 0;
    RaiseSafety();
    Pass();
    Pass(absl::Hours(1));
    EXPECT_GT(sent, 0);
    EXPECT_EQ(StoredRecords(), 0);
    EXPECT_EQ(Health().waiting() + Health().retrying(), 0);
  }
}

TEST_F(OutboxTest, TellsNobodyToCheckOnAResidentWhoseMonitoringHasEnded) {
  Restart(ConfigWith({"carer"}, R"(
      recipients.son = {email = 'son@example.org', audience = 'relative'}
      routes.r = {to = ['carer', 'son'], residents = 'r1', digest = '08:00'})"));
  RaiseSafety();
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Pass();
  EXPECT_THAT(Take("son"), SizeIs(1));
  EXPECT_THAT(Take("carer"), SizeIs(1));
  const auto end = [](v1::Resident& resident) {
    resident.set_monitoring(v1::MONITORING_ENDED);
    return absl::OkStatus();
  };
  const HomePtr home = service_->writer.Edit("r1", end).value();
  ASSERT_TRUE(service_->desk.EndEpisodes(home->resident, {}, "Monitoring was ended.").ok());
  Pass();
  Pass(absl::Hours(24));
  EXPECT_THAT(Take("son"), IsEmpty());
  EXPECT_THAT(Take("carer"), ElementsAre(HasSubstr("Monitoring was ended.")));
}

TEST_F(OutboxTest, LosesNothingThroughRandomOutagesAndRestarts) {
  const DeliveryConfig config =
      ConfigWith({"a"}, kHook + "routes.r = {to = ['a', 'hook'], digest = '08:00'}");
  Restart(config);
  std::mt19937 random(1);
  int raised = 0;
  for (int step = 0; step < 150; ++step) {
    const char* name = random() % 2 == 0 ? "a" : "hook";
    switch (random() % 12) {
      case 0:
        Restart(config);
        break;
      case 1:
      case 2:
        if (down_.erase(name) == 0) down_[name] = {"refused"};
        break;
      case 3:
      case 4:
      case 5:
        Raise(random() % 2 == 0 ? v1::ALERT_CATEGORY_SAFETY : v1::ALERT_CATEGORY_BEHAVIOUR);
        ++raised;
        break;
      default:
        Pass(absl::Minutes(random() % 200));
    }
  }
  down_.clear();
  Pass(absl::Hours(24));
  ASSERT_GT(tried_["hook"].size(), raised);
  for (const char* name : {"a", "hook"}) {
    for (int id = 1; id <= raised; ++id) {
      EXPECT_THAT(received_[name], Contains(HasSubstr(fmt::format("Alert {} ", id))).Times(1));
    }
  }
  EXPECT_EQ(Health().waiting() + Health().retrying(), 0);
}

// Both are on one mail server. Were either property broken, the test would never end.
TEST_F(OutboxTest, ADestinationThatHangsHoldsUpNeitherAnotherNorTheShutdown) {
  constexpr int kAlerts = 30;
  std::mutex mutex;
  std::condition_variable_any changed;
  int reached = 0;
  Restart(ConfigWith({"hangs", "works"}, "routes.r = {to = ['hangs', 'works']}"),
          [&](const Transfer& transfer, const std::stop_token& stop) -> SendResult {
            std::unique_lock lock(mutex);
            if (NameIn(transfer) == "hangs") {
              changed.wait(lock, stop, [] { return false; });
              return {"broken off"};
            }
            ++reached;
            changed.notify_all();
            return {};
          });
  service_->outbox.Start();
  for (int i = 0; i < kAlerts; ++i) RaiseSafety();
  {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return reached == kAlerts; });
  }
  Restart(ConfigWith({"hangs", "works"}, "routes.r = {to = ['hangs', 'works']}"));
  Pass();
  EXPECT_THAT(Take("hangs"), SizeIs(kAlerts));
  EXPECT_THAT(Take("works"), IsEmpty());
}

}  // namespace
}  // namespace hearth::server
