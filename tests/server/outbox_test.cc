#include "server/engine/delivery/outbox.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <prometheus/registry.h>

#include <condition_variable>
#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "alerting/episodes/casework.h"
#include "base/enums.h"
#include "server/derived/home_writer.h"
#include "server/engine/alerts/alert_desk.h"
#include "tests/server/channels/examples.h"

namespace hearth::server {
namespace {

using alerting::DeliveryConfig;
namespace testing = ::testing;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// The programs are told apart by their hosts, as the people are by their addresses.
const std::string kHook =
    "recipients.hook = {webhook = 'https://hook', secret_file = 'webhook.secret'}\n";
const std::string kAlertmanager = "recipients.am = {alertmanager = 'https://am'}\n";

std::string NameIn(const Transfer& transfer) {
  const std::string address =
      transfer.mail_to.empty() ? transfer.endpoint.server.substr(8) : transfer.mail_to;
  return address.substr(0, address.find_first_of("@:"));
}

// The headers and the decoded body.
std::string TextOf(const Transfer& transfer) {
  if (transfer.mail_to.empty())
    return fmt::format("{} {}", fmt::join(transfer.headers, " "), transfer.body);
  const size_t gap = transfer.body.find("\r\n\r\n");
  std::string body;
  absl::Base64Unescape(absl::StrReplaceAll(transfer.body.substr(gap), {{"\r\n", ""}}), &body);
  return transfer.body.substr(0, gap) + body;
}

// A real store and alert book, with destinations that record what they get.
class OutboxTest : public testing::Test {
 protected:
  struct Service {
    const Clock& clock;
    std::unique_ptr<Store> store;
    DeliveryConfig config;
    Sender send;
    prometheus::Registry metrics{};
    Residents residents{*store};
    EventLog events{*store};
    AlertBook alerts{*store};
    KeptData kept{*store};
    HomeWriter writer{clock, *store, residents, events, kept};
    Outbox outbox{clock, *store, residents, alerts, metrics, config, send};
    AlertDesk desk{clock, *store, residents, alerts, outbox};
  };

  ~OutboxTest() override {
    service_.reset();
    std::filesystem::remove_all(folder_);
  }

  // Starts, or starts again on the same store.
  void Restart(const DeliveryConfig& config, Sender send = nullptr) {
    service_.reset();
    if (!send) send = [this](const Transfer& transfer, auto&) { return Receive(transfer); };
    service_.reset(new Service{clock_, Store::Open(folder_, {}).value(), config, send});
    ASSERT_TRUE(service_->residents.Load().ok() && service_->alerts.Load().ok());
    for (const auto& home : {ExampleHome("r1", "north"), ExampleHome("r2", "south")}) {
      v1::Resident resident = home->resident;
      resident.set_timezone("Europe/London");
      resident.set_monitoring(v1::MONITORING_ON);
      service_->residents.Create(resident).IgnoreError();
    }
    ASSERT_TRUE(service_->outbox.Load().ok());
    service_->desk.StartNotifying();
  }

  SendResult Receive(const Transfer& transfer) {
    const std::string name = NameIn(transfer);
    tried_[name].push_back(clock_.Now());
    if (down_.contains(name)) return down_[name];
    received_[name].push_back(TextOf(transfer));
    return {};
  }

  void Step(const std::string& resident, const alerting::EpisodeStep& step) {
    const HomePtr home = service_->residents.Find(resident).value_or(nullptr);
    ASSERT_TRUE(service_->desk.Report(home ? &home->resident : nullptr, {&step, 1}).ok());
  }
  void Raise(v1::AlertCategory category, const std::string& resident = "r1") {
    Step(resident, {.finding = {.category = category,
                                .kind = "KIND",
                                .severity = v1::ALERT_SEVERITY_WARNING,
                                .summary = "Seen at " + resident + "."}});
  }
  void RaiseSafety() { Raise(v1::ALERT_CATEGORY_SAFETY); }
  void End(const std::string& alert = "1") { Step("r1", {v1::ALERT_ENTRY_KIND_ENDED, alert}); }
  void Work(const std::function<void(v1::WorkAlertRequest&)>& fill, const std::string& id = "1") {
    v1::WorkAlertRequest request;
    fill(request);
    const auto work = [&](v1::Alert& a) {
      return alerting::Work(request, "carer", clock_.Now(), a);
    };
    ASSERT_TRUE(service_->desk.Edit(id, work).ok());
  }
  void MoveToTeam(const std::string& team) {
    const auto move = [&](v1::Resident& resident) {
      resident.set_team(team);
      return absl::OkStatus();
    };
    ASSERT_TRUE(service_->writer.Edit("r1", move).ok());
  }

  void Pass(absl::Duration time = {}) {
    clock_.Set(clock_.Now() + time);
    service_->outbox.SendDue();
  }
  std::vector<std::string> Take(const std::string& name) {
    return std::exchange(received_[name], {});
  }

  v1::Alert Described(const std::string& id = "1") {
    v1::Alert alert = service_->alerts.Get(id).value();
    EXPECT_TRUE(service_->alerts.AddDeliveries(alert).ok());
    return alert;
  }
  std::vector<std::string> Deliveries() {
    std::vector<std::string> lines;
    const v1::Alert alert = Described();
    for (const v1::Delivery& each : alert.deliveries()) {
      lines.push_back(fmt::format("{} {} {}", each.recipient(), each.reason(),
                                  EnumWord(v1::DeliveryState_descriptor(), each.state())));
    }
    return lines;
  }
  void Erase(const std::set<std::string>& alerts) {
    Batch batch;
    EXPECT_TRUE(service_->outbox.DeleteMessages(alerts, batch).ok());
  }
  int StoredRecords() {
    int count = 0;
    const auto add = [&](std::string_view, std::string_view) { return ++count > 0; };
    for (const Table table : {Table::kOutbox, Table::kDelivery}) {
      EXPECT_TRUE(service_->store->Scan({Key(table)}, add).ok());
    }
    return count;
  }
  v1::DeliveryHealth Health() { return service_->outbox.health().Summary(); }

  const std::filesystem::path folder_ =
      fmt::format("{}hearth-outbox-{}", testing::TempDir(), getpid());
  SimulatedClock clock_{InLondon("2026-03-10 20:00")};
  std::map<std::string, SendResult> down_;
  std::map<std::string, std::vector<absl::Time>> tried_;
  std::map<std::string, std::vector<std::string>> received_;
  std::unique_ptr<Service> service_;
};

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
  EXPECT_THAT(Take("am"), ElementsAre(AllOf(resolved, Not(firing))));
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
