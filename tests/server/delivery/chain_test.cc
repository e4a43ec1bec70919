// An urgent alert's way from one simulated carer to the next, on the simulated clock.
#include <google/protobuf/text_format.h>

#include "alerting/episodes/follow_up.h"
#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

using testing::Pair;

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// It is 20:00. The last digits of a number say whose it is.
class ChainTest : public OutboxTest {
 protected:
  void SetUp() override {
    Start();
    AddStaff("name: 'day' teams: 'north' mobile: '+447700900101'");
    AddStaff("name: 'night' teams: 'north' mobile: '+447700900102'");
    AddStaff("name: 'backup' teams: 'north' mobile: '+447700900103'");
    AddStaff("name: 'manager' mobile: '+447700900104'");
    AddStaff("name: 'southerner' teams: 'south' mobile: '+447700900201'");
    SetNorth(
        "shifts {staff: 'day' start: '08:00' end: '20:05'}"
        "shifts {staff: 'night' start: '20:05' end: '08:00'}");
  }
  void Start(const std::string& routes = "", const std::vector<std::string>& by_email = {}) {
    Restart(ConfigWith(by_email, kTwilio + routes), [this](const Transfer& transfer, auto&) {
      const std::string name = NameIn(transfer);
      if (name.starts_with("call")) {
        calls_.push_back(absl::FormatTime("%H:%M ", clock_.Now(), absl::UTCTimeZone()) +
                         name.substr(5));
      }
      return Receive(transfer);
    });
  }
  void EditStaffing(const std::function<void(alerting::Staffing&)>& change) {
    ASSERT_TRUE(
        service_->staff.Edit([&](alerting::Staffing& all) { return change(all), absl::OkStatus(); })
            .ok());
  }
  void AddStaff(const std::string& text) {
    const auto member = FromText<v1::StaffMember>(text);
    EditStaffing([&](auto& all) { all.staff[member.name()] = member; });
  }
  void SetNorth(const std::string& shifts) {
    EditStaffing([&](auto& all) {
      all.teams["north"] = FromText<v1::Team>(
          "name: 'north' timezone: 'Europe/London' backups: 'backup' manager: 'manager' " + shifts);
    });
  }

  void RaiseUrgent(const std::string& summary = "No movement for 9 hours.") {
    Step("r1", {.finding = {.category = v1::ALERT_CATEGORY_SAFETY,
                            .kind = "INACTIVITY",
                            .severity = v1::ALERT_SEVERITY_URGENT,
                            .summary = summary}});
    Pass();
  }
  void RaiseForFleet() {
    Step("", {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                          .kind = "FLEET_SILENT",
                          .severity = v1::ALERT_SEVERITY_URGENT,
                          .summary = "r1 and r2 fell silent.",
                          .homes = {"r1", "r2"}}});
    Pass();
  }
  void Minutes(int minutes) {
    for (int i = 0; i < minutes * 4; ++i) Pass(absl::Seconds(15));
  }

  v1::Delivery LastCallTo(const std::string& name) {
    v1::Delivery last;
    for (const v1::Alert alert = Described(); const v1::Delivery& each : alert.deliveries()) {
      if (each.recipient() == name && each.channel() == "voice" && each.step() > last.step())
        last = each;
    }
    return last;
  }
  void Miss(const std::string& name) {
    ASSERT_TRUE(service_->outbox.NoteMiss("1", LastCallTo(name).id(), "nobody answered").ok());
  }
  Replies::Speech Press(const std::string& name, char key) {
    return service_->replies.PressKey("1", LastCallTo(name).id(), key).value();
  }
  std::string TokenTextedTo(const std::string& phone) {
    const std::vector<std::string>& texts = received_["text " + phone];
    const std::string& text = texts.at(texts.size() - 1);
    return text.substr(text.rfind('/') + 1);
  }
  Replies::Offer::Standing TakeBy(const std::string& token) {
    return service_->replies.Take(token).value().standing;
  }
  void LookForLeftAlerts() {
    const auto look = [&](v1::Alert& alert) {
      return ReturnIfLeft(clock_.Now(), alert), absl::OkStatus();
    };
    ASSERT_TRUE(service_->desk.Edit("1", look).ok());
    Pass();
  }

  std::vector<std::string> calls_;
};

TEST_F(ChainTest, GoesThroughAChangeOfShiftTwoUnansweredCallsAndARestartToAKeypress) {
  RaiseUrgent();
  Minutes(1);
  Miss("day");
  Minutes(3);
  Miss("backup");
  Miss("backup");
  Start();
  Minutes(3);
  // The manager would have been next, had the night's carer not come on duty.
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:03 103", "20:06 102"));
  EXPECT_THAT(Take("call 102"), ElementsAre(AllOf(HasSubstr("No movement for 9 hours."),
                                                  HasSubstr("Press 1 to take this."))));
  EXPECT_TRUE(Press("night", '5').asks_again);
  EXPECT_EQ(Described().state(), v1::ALERT_STATE_OPEN);
  EXPECT_THAT(Press("night", '1').words, HasSubstr("This is yours now"));
  const v1::Alert taken = Described();
  EXPECT_EQ(WhoHas(taken), "night");

  EXPECT_THAT(Press("night", '1').words, HasSubstr("taken already"));
  Start();
  Minutes(20);
  EXPECT_EQ(Described().etag(), taken.etag());
  EXPECT_THAT(calls_, SizeIs(3));
  EXPECT_THAT(
      Deliveries(),
      UnorderedElementsAre("day first in the chain delivered", "day first in the chain not reached",
                           "backup passed on delivered", "backup passed on not reached",
                           "night passed on delivered", "night passed on delivered"));
}

TEST_F(ChainTest, GoesOnToTheRestOfTheTeamAndAContactAndThenRoundAgain) {
  SetNorth("shifts {staff: 'day' start: '08:00' end: '23:00'}");
  const auto add_contacts = [](v1::Details& details) {
    details.MergeFrom(
        FromText<v1::Details>("contacts {name: 'neighbour' phones: '+447700900301'}"
                              "contacts {name: 'son' phones: '+447700900302' in_chain: true}"));
    return absl::OkStatus();
  };
  ASSERT_TRUE(service_->details.Edit("r1", add_contacts, "Key-safe 4821").ok());
  RaiseUrgent();
  Minutes(18);
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:03 103", "20:06 104", "20:09 102", "20:12 302",
                                  "20:15 101", "20:18 103"));
  EXPECT_THAT(received_["text 302"], ElementsAre(HasSubstr("Could you check on r1?")));
  for (const auto& [name, texts] : received_)
    EXPECT_THAT(texts, Not(Contains(HasSubstr("Key-safe"))));
  EXPECT_EQ(TakeBy(TokenTextedTo("302")), Replies::Offer::kTakenNow);
  EXPECT_EQ(WhoHas(Described()), "son");
}

TEST_F(ChainTest, NeitherAGapNorSomeoneWhoCannotBeReachedHoldsItUp) {
  SetNorth("shifts {staff: 'day' start: '08:00' end: '19:00'}");
  down_["call 103"] = down_["text 103"] = {.error = "no such number", .fault = Fault::kFinal};
  RaiseUrgent();
  EXPECT_THAT(calls_, ElementsAre("20:00 103", "20:00 104"));
  EXPECT_EQ(Health().unrouted_alerts(), 0);
  EXPECT_TRUE(Health().reaches_staff());
  EXPECT_THAT(Health().problems(), Contains(HasSubstr("not reaching \"backup\"")));
}

TEST_F(ChainTest, ACallThatTimedOutIsNotPlacedAgainForItsStep) {
  down_["call 101"] = {.error = "timed out", .may_have_arrived = true};
  RaiseUrgent();
  Minutes(1);
  Start();
  Minutes(2);
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:03 103"));
}

TEST_F(ChainTest, AfterAnOutageEachPersonIsRungForTheLatestRoundAlone) {
  for (const std::string phone : {"101", "102", "103", "104"}) {
    down_["call " + phone] =
        down_["text " + phone] = {.error = "no connection", .fault = Fault::kServer};
  }
  RaiseUrgent();
  Minutes(58);
  down_.clear();
  Minutes(1);
  for (const std::string phone : {"101", "102", "103", "104"}) {
    EXPECT_THAT(Take("call " + phone), SizeIs(1)) << phone;
  }
}

TEST_F(ChainTest, WorseNewsDoesNotSendItBackToTheStart) {
  RaiseUrgent();
  Minutes(2);
  Step("r1", {v1::ALERT_ENTRY_KIND_WORSENED, "1", {.summary = "Worse."}});
  Minutes(1);
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:03 103"));
}

TEST_F(ChainTest, AClockThatIsSetBackDoesNotStallIt) {
  RaiseUrgent();
  Pass(-absl::Hours(5));
  Minutes(1);
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "15:00 103"));
}

TEST_F(ChainTest, OnlyAnUrgentAlertRingsAnyone) {
  RaiseSafety();
  Minutes(20);
  EXPECT_THAT(tried_, IsEmpty());
}

TEST_F(ChainTest, WithoutStaffTheCarersOnItsRoutesAreReminded) {
  EditStaffing([](auto& all) { all = {}; });
  Start(kHook +
            "recipients.son = {email = 'son@example.org', audience = 'relative'}\n"
            "routes.r = {residents = 'r1', to = ['team', 'hook', 'son'], escalate_to = 'boss'}",
        {"team", "boss"});
  RaiseUrgent();
  Minutes(31);
  const auto minutes_of = [&](const std::string& name) {
    std::vector<int64_t> minutes;
    for (const absl::Time time : tried_[name])
      minutes.push_back((time - tried_["team"][0]) / absl::Minutes(1));
    return minutes;
  };
  EXPECT_THAT(minutes_of("team"), ElementsAre(0, 10, 20, 30));
  EXPECT_THAT(minutes_of("boss"), ElementsAre(15, 20, 30));
  EXPECT_THAT(minutes_of("hook"), ElementsAre(0));
  EXPECT_THAT(Take("son"), ElementsAre(Not(HasSubstr("/take/"))));
}

TEST_F(ChainTest, RoundsGrowLongerForAHomeThatCannotBeSeen) {
  Step("r2", {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                          .kind = "HUB_OFFLINE",
                          .severity = v1::ALERT_SEVERITY_URGENT}});
  Pass();
  Minutes(61);
  EXPECT_THAT(calls_, ElementsAre("20:00 201", "20:10 201", "20:30 201", "21:00 201"));
}

TEST_F(ChainTest, ALinkTakesTheAlertOnceAndOnlyForAWhile) {
  RaiseUrgent();
  const std::string first = TokenTextedTo("101");
  EXPECT_EQ(service_->replies.Look(first)->standing, Replies::Offer::kOpen);
  for (const std::string& forged :
       {first + "x", first.substr(0, first.size() - 1), std::string("1-"), std::string()}) {
    EXPECT_TRUE(absl::IsNotFound(service_->replies.Take(forged).status())) << forged;
  }
  Pass(absl::Hours(2));
  EXPECT_EQ(TakeBy(first), Replies::Offer::kExpired);
  EXPECT_THAT(Press("day", '1').words, HasSubstr("too old"));
  EXPECT_EQ(Described().history_size(), 1);

  const std::string second = TokenTextedTo("102");
  EXPECT_EQ(TakeBy(second), Replies::Offer::kTakenNow);
  EXPECT_EQ(TakeBy(second), Replies::Offer::kTaken);
  Pass(absl::Minutes(30));
  LookForLeftAlerts();
  EXPECT_EQ(TakeBy(second), Replies::Offer::kExpired);
  EXPECT_EQ(Described().state(), v1::ALERT_STATE_OPEN);
}

TEST_F(ChainTest, ComesBackIfItIsTakenAndThenLeft) {
  RaiseUrgent();
  Press("day", '1');
  Minutes(20);
  Work([](auto& request) { request.set_note("On my way."); });
  Minutes(29);
  LookForLeftAlerts();
  EXPECT_EQ(Described().state(), v1::ALERT_STATE_ACKNOWLEDGED);
  Minutes(1);
  LookForLeftAlerts();
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:50 102"));
}

TEST_F(ChainTest, EveryoneWhoWasAlarmedHearsOnceThatItIsOver) {
  down_["text 103"] = {.error = "not a mobile", .fault = Fault::kFinal};
  Start("routes.r = {to = 'team'}", {"team"});
  RaiseUrgent();
  Minutes(4);
  received_.clear();
  Work([](auto& request) { request.set_close(v1::ALERT_OUTCOME_REAL); });
  Start("routes.r = {to = 'team'}", {"team"});
  Pass();
  End();
  Minutes(20);
  const auto closed =
      ElementsAre(AllOf(HasSubstr("carer closed this alert at 20:04"), Not(HasSubstr("ake this"))));
  EXPECT_THAT(received_, UnorderedElementsAre(Pair("text 101", closed), Pair("call 103", closed),
                                              Pair("team", closed)));
}

TEST_F(ChainTest, AnAlertAboutTheFleetGoesToEachTeamWithItsOwnHomes) {
  RaiseForFleet();
  EXPECT_THAT(Take("text 101"),
              ElementsAre(AllOf(HasSubstr("Homes: r1."), Not(HasSubstr("and r2")))));
  EXPECT_THAT(Take("text 201"),
              ElementsAre(AllOf(HasSubstr("Homes: r2."), Not(HasSubstr("r1 and")))));
}

TEST_F(ChainTest, OneTeamTakingAnAlertAboutTheFleetLeavesTheOthersChainsRunning) {
  RaiseForFleet();
  EXPECT_EQ(TakeBy(TokenTextedTo("201")), Replies::Offer::kTakenNow);
  EXPECT_EQ(TakeBy(TokenTextedTo("201")), Replies::Offer::kTaken);
  EXPECT_EQ(Described().state(), v1::ALERT_STATE_OPEN);
  calls_.clear();
  Start();
  Minutes(13);
  EXPECT_THAT(calls_, ElementsAre("20:03 103", "20:06 102", "20:09 104", "20:12 102"));

  EXPECT_THAT(Press("night", '1').words, HasSubstr("This is yours now"));
  EXPECT_EQ(Described().state(), v1::ALERT_STATE_ACKNOWLEDGED);
  Minutes(15);
  EXPECT_THAT(calls_, SizeIs(4));
}

TEST_F(ChainTest, ATeamThatTakesAnAlertAboutTheFleetAndLeavesItIsCalledAgain) {
  RaiseForFleet();
  TakeBy(TokenTextedTo("201"));
  Take("call 201");
  Minutes(29);
  LookForLeftAlerts();
  EXPECT_THAT(Take("call 201"), IsEmpty());
  Minutes(1);
  LookForLeftAlerts();
  Minutes(30);
  EXPECT_THAT(Take("call 201"), Not(IsEmpty()));
}

TEST_F(ChainTest, OnlyTheTeamsThatHaveNotTakenAnAlertAboutTheFleetHaveItEscalated) {
  Start(
      "routes.n = {teams = 'north', to = 'n', escalate_to = 'n2'}\n"
      "routes.s = {teams = 'south', to = 's', escalate_to = 's2'}",
      {"n", "n2", "s", "s2"});
  RaiseForFleet();
  TakeBy(TokenTextedTo("201"));
  Minutes(29);
  EXPECT_THAT(Take("n2"), Not(IsEmpty()));
  EXPECT_THAT(Take("s"), SizeIs(1));
  EXPECT_THAT(Take("s2"), IsEmpty());
}

TEST_F(ChainTest, AMessageNamesTheTroubleAsACarerKnowsIt) {
  Start("routes.r = {to = 'team'}", {"team"});
  Step("r1", {.finding = {.category = v1::ALERT_CATEGORY_SAFETY,
                          .kind = "MORNING_INACTIVITY",
                          .severity = v1::ALERT_SEVERITY_URGENT}});
  Pass();
  EXPECT_THAT(Take("team"), ElementsAre(HasSubstr("Urgent: not up by the usual time (")));
}

TEST_F(ChainTest, ANewConfigTakesUpWhereTheOldLeftOff) {
  RaiseUrgent();
  ASSERT_TRUE(service_->outbox
                  .Reconfigure(ConfigWith(
                      {"team"}, kTwilio + "chain.step_minutes = 1\nroutes.r = {to = 'team'}"))
                  .ok());
  Minutes(1);
  EXPECT_THAT(calls_, ElementsAre("20:00 101", "20:01 103"));
  EXPECT_THAT(Take("team"), SizeIs(1));
  ASSERT_TRUE(service_->outbox.Reconfigure({}).ok());
  End();
  Minutes(1);
  EXPECT_THAT(calls_, SizeIs(2));
  EXPECT_THAT(Deliveries(), Contains("day ended cancelled"));
}

TEST_F(ChainTest, ErasureLeavesNoStepAndNoLink) {
  RaiseUrgent();
  Batch batch;
  ASSERT_TRUE(service_->desk.Erase("r1", batch).ok());
  Minutes(5);
  EXPECT_EQ(StoredRecords(), 0);
  EXPECT_TRUE(absl::IsNotFound(service_->replies.Look(TokenTextedTo("101")).status()));
  EXPECT_THAT(calls_, SizeIs(1));
}

}  // namespace
}  // namespace hearth::server
