#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "clients/simulator/carers.h"
#include "hearth/v1/assessment.pb.h"
#include "server/derived/cohorts/peers.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// The days are those of February 2026.
struct Habits {
  int first_day = 1;
  int last_day = 14;
  int rising_minute = 7 * 60;
  std::set<int> unheard_days = {};
  bool has_every_sensor = true;
};

// Up once at 02:00. By day in the lounge, but for breakfast, a 20-minute wash, lunch on even dates,
// two hours out on every fourth, and supper. To bed at 22:00.
void Live(const TestServer& server, const std::string& id, const Habits& habits) {
  std::vector<TestServer::Event> events;
  for (int day = habits.first_day; day <= habits.last_day; ++day) {
    if (habits.unheard_days.contains(day)) continue;
    const auto fire = [&](const std::string& sensor, int minute) {
      if (!habits.has_every_sensor && (sensor == "Kitchen" || sensor == "Front Door")) return;
      events.push_back({sensor, Utc("2026-01-31") + absl::Hours(24 * day) + absl::Minutes(minute) +
                                    absl::Seconds((day * 7 + minute * 13) % 50)});
    };
    const auto stay = [&](const std::string& room, int from, int to, int step = 2) {
      for (int minute = from; minute < to; minute += step) fire(room, minute);
    };
    fire("Bedroom", 120);
    fire("Bathroom", 122);
    fire("Bedroom", 125);
    stay("Kitchen", habits.rising_minute, habits.rising_minute + 20);
    stay("Bathroom", habits.rising_minute + 20, habits.rising_minute + 40);
    stay("Lounge", habits.rising_minute + 40, 720, 15);
    stay(day % 2 == 0 ? "Kitchen" : "Lounge", 720, 740);
    if (day % 4 == 0) {
      stay("Lounge", 740, 840, 15);
      fire("Front Door", 839);
      fire("Front Door", 960);
      stay("Lounge", 961, 1080, 15);
    } else {
      stay("Lounge", 740, 1080, 15);
    }
    stay("Kitchen", 1080, 1100);
    stay("Lounge", 1100, 1320, 15);
    fire("Bedroom", 1318);
  }
  server.Send(id, events, /*history=*/true);
}

void AddLived(const TestServer& server, const std::string& id, const Habits& habits = {}) {
  server.AddResident(id);
  Live(server, id, habits);
}

absl::StatusOr<v1::Assessment> TryAssess(const TestServer& server, const std::string& fields) {
  return server.Call<v1::Assessment, v1::GetAssessmentRequest>(fields);
}

v1::Assessment Assess(const TestServer& server, const std::string& fields = "") {
  return Must(TryAssess(server, "resident: 'a' " + fields));
}

// "sentence | evidence", after "? " for what Hearth cannot tell.
std::vector<std::string> Said(const v1::Assessment& assessment, const std::string& topic) {
  std::vector<std::string> lines;
  for (const v1::AssessmentTopic& each : assessment.topics()) {
    if (each.id() != topic) continue;
    for (const v1::AssessmentFinding& finding : each.findings()) {
      lines.push_back((finding.unknown() ? "? " : "") + finding.sentence() + " | " +
                      finding.evidence());
    }
  }
  return lines;
}

v1::Doing DoingAt(const v1::AssessedDay& day, int minute) {
  return std::ranges::upper_bound(day.stretches(), minute, {}, &v1::DayStretch::end_minute)
      ->doing();
}

TEST(Assessment, DescribesANewResidentsKnownHabits) {
  TestServer server;
  AddLived(server, "a");
  const v1::Assessment assessment = Assess(server);
  EXPECT_EQ(assessment.start_date() + " " + assessment.end_date(), "2026-02-01 2026-02-14");
  EXPECT_THAT(Said(assessment, "coverage"), Contains(StartsWith("This covers 14 days, not 28.")));
  EXPECT_THAT(Said(assessment, "typical_day"),
              AllOf(Contains(StartsWith("Gets up at about 07:00.")),
                    Contains(HasSubstr("bed at about 22:00."))));
  EXPECT_THAT(Said(assessment, "sleep"),
              ElementsAre(HasSubstr("about 8 h 50 min a night"), HasSubstr("about once a night")));
  EXPECT_THAT(Said(assessment, "meals"),
              ElementsAre(HasSubstr("breakfast time on all of the 14 days"),
                          AllOf(HasSubstr("lunch time on 7 of the 14 days"),
                                HasSubstr("Not on 1 Feb, 3 Feb, ")),
                          HasSubstr("evening on all of")));
  EXPECT_THAT(Said(assessment, "bathroom"),
              ElementsAre(HasSubstr("about once by day"), HasSubstr("about once a night"),
                          HasSubstr("a wash on all of")));
  EXPECT_THAT(Said(assessment, "outings"), ElementsAre(HasSubstr("Goes out on 3 of the "),
                                                       StartsWith("Was not seen to be out")));
  EXPECT_THAT(Said(assessment, "company"), ElementsAre(StartsWith("? No visitor was recorded")));

  const v1::AssessedDay& eighth = assessment.days(7);
  for (const auto& [minute, doing] : {std::pair(60, v1::DOING_ASLEEP),
                                      {120, v1::DOING_BATHROOM},
                                      {420, v1::DOING_KITCHEN},
                                      {460, v1::DOING_OTHER_ROOM},
                                      {900, v1::DOING_OUT},
                                      {1439, v1::DOING_ASLEEP}}) {
    EXPECT_EQ(DoingAt(eighth, minute), doing) << minute;
  }
  double shares = 0;
  for (const v1::TypicalShare& share : assessment.typical_day()) {
    shares += share.share();
    if (share.start_minute() != 900 || share.doing() != v1::DOING_OUT) continue;
    EXPECT_DOUBLE_EQ(share.share(), 3.0 / 14);
  }
  EXPECT_NEAR(shares, 48, 1e-9);
}

TEST(Assessment, SaysWhatWasNotSeen) {
  TestServer server;
  AddLived(server, "a", {.last_day = 21, .unheard_days = {12, 13, 14}, .has_every_sensor = false});
  for (const char* event : {"kind: LIFE_EVENT_KIND_VISITORS", "kind: LIFE_EVENT_KIND_PET"}) {
    Must(server.Call<v1::Resident, v1::SetLifeEventRequest>(fmt::format(
        "resident: 'a' life_event {{ {} start_time {{ seconds: {} }} end_time {{ seconds: {} }} }}",
        event, absl::ToUnixSeconds(Utc("2026-02-17 10:00")),
        absl::ToUnixSeconds(Utc("2026-02-17 12:00")))));
  }
  const v1::Assessment assessment = Assess(server, "days: 21");
  EXPECT_THAT(Said(assessment, "coverage"),
              AllOf(Contains(AllOf(HasSubstr("18 of the 21 days"), HasSubstr("12 Feb to 14 Feb"))),
                    Contains(StartsWith("A pet lives here"))));
  EXPECT_EQ(DoingAt(assessment.days(12), 720), v1::DOING_UNSEEN);
  EXPECT_THAT(Said(assessment, "meals"),
              ElementsAre(AllOf(StartsWith("? "), HasSubstr("reported from the kitchen"))));
  EXPECT_THAT(Said(assessment, "outings"),
              ElementsAre(AllOf(StartsWith("? "), HasSubstr("an outside door"))));
  EXPECT_THAT(Said(assessment, "company"),
              ElementsAre(HasSubstr("on 1 day. | Recorded for 17 Feb")));

  const v1::Assessment after = Assess(server, "days: 7 end_date: '2026-03-01'");
  for (const char* topic : {"typical_day", "sleep", "bathroom", "company", "fleet"}) {
    EXPECT_THAT(Said(after, topic), AllOf(Each(StartsWith("? ")), Not(ElementsAre()))) << topic;
  }
  EXPECT_TRUE(Assess(server, "end_date: '2026-01-01'").topics().empty());
  EXPECT_EQ(Assess(server, "end_date: '2027-01-01'").end_date(), "2026-03-02");
  server.Send("a", {{"Lounge", server.now()}});
  EXPECT_EQ(Assess(server).end_date(), "2026-03-01");
  for (const std::string bad : {"days: 6", "days: 43", "days: -1", "end_date: 'June'"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(TryAssess(server, "resident: 'a' " + bad).status())) << bad;
  }
}

TEST(Assessment, DoesNotBelieveADoorThatFiresAllDay) {
  TestServer server;
  server.AddResident("a");
  std::vector<TestServer::Event> passing;
  for (int day = 0; day < 14; ++day) {
    for (int minute = 460; minute < 1320; minute += 5 + (minute * minute + day) % 23) {
      absl::Time time = Utc("2026-02-01") + absl::Minutes(1440 * day + minute);
      for (const char* sensor : {"Kitchen", "Front Door", "Lounge"}) {
        passing.push_back({sensor, time += absl::Seconds(20)});
      }
    }
  }
  server.Send("a", passing, /*history=*/true);
  EXPECT_THAT(Said(Assess(server), "outings"),
              ElementsAre(AllOf(StartsWith("? "), HasSubstr("may be seeing movement indoors"))));
}

TEST(Assessment, ComparesOnlyWithEnoughOthersAndNamesNone) {
  TestServer server;
  AddLived(server, "a", {.last_day = 15, .rising_minute = 9 * 60});
  const auto add_other = [&](int number) {
    AddLived(server, fmt::format("other-{}", number),
             {.last_day = 15, .rising_minute = 6 * 60 + 10 * number});
  };
  for (int number = 1; number < alerting::kFewestPeers; ++number) add_other(number);
  AddLived(server, "other-later", {.first_day = 20, .last_day = 27});
  EXPECT_TRUE(Assess(server).standings().empty());
  EXPECT_THAT(Said(Assess(server), "fleet").front(),
              AllOf(StartsWith("? The fleet is too small"), HasSubstr("there are 9")));

  add_other(alerting::kFewestPeers);
  const v1::Assessment assessment = Assess(server);
  const v1::FleetStanding& rising = assessment.standings(0);
  EXPECT_EQ(rising.others(), 10);
  EXPECT_NEAR(rising.median() * 60, 6 * 60 + 55, 0.01);
  EXPECT_THAT(Said(assessment, "fleet"),
              AllOf(Contains(StartsWith("Gets up later than most others. | Usually 09:00")),
                    Contains(StartsWith("Is like the others in bed time")),
                    Contains(HasSubstr("the cohort"))));
  EXPECT_THAT(assessment.DebugString(), Not(HasSubstr("other-")));

  Must(server.Call<v1::Resident, v1::RecordConsentRequest>(
      "resident: 'other-1' consent { state: CONSENT_STATE_WITHDRAWN }"));
  EXPECT_TRUE(Assess(server).standings().empty());
}

TEST(Assessment, SamplesALargeFleet) {
  TestServer server;
  AddLived(server, "a", {.last_day = 7});
  for (size_t number = 0; number < server::kLargeFleet; ++number) {
    const std::string id = std::to_string(number);
    server.AddResident(id);
    if (number < server::PeerFinder::kMostPeers + 10) Live(server, id, {.last_day = 5});
  }
  const v1::Assessment assessment = Assess(server);
  EXPECT_EQ(assessment.standings(0).others(), server::PeerFinder::kMostPeers);
  EXPECT_THAT(Said(assessment, "fleet"),
              ElementsAre(HasSubstr("a sample of the residents"), HasSubstr("and it takes 14")));
}

TEST(Assessment, SetsCareCallsAgainstThePlan) {
  TestServer server;
  std::vector<clients::SimulatedResident> fleet = SimulatedFleet(1);
  fleet[0].written = {clients::Change::kPatchyCalls, Utc("2026-01-01")};
  AddFleet(server, fleet);
  Must(PlanCalls(server.client(), fleet[0], Utc("2026-02-01")));
  SendLive(server, fleet, Utc("2026-02-01"), server.now());
  const v1::Assessment assessment =
      Must(TryAssess(server, "days: 14 end_date: '2026-02-28' resident: '" + fleet[0].Id() + "'"));
  ASSERT_EQ(assessment.care_calls_size(), 42);
  EXPECT_GE(assessment.days(0).company_size(), 3);
  EXPECT_THAT(Said(assessment, "company"), Not(Contains(StartsWith("Had visitors"))));
  const std::vector<std::string> said = Said(assessment, "care_calls");
  ASSERT_EQ(said.size(), 3);
  int all_missed = 0;
  for (int call = 0; call < 3; ++call) {
    int made = 0;
    int missed = 0;
    for (int day = 0; day < 14; ++day) {
      const v1::Verdict verdict = assessment.care_calls(3 * day + call).verdict();
      made += verdict == v1::VERDICT_MET ? 1 : 0;
      if (verdict != v1::VERDICT_MISSED) continue;
      ++missed;
      EXPECT_FALSE(CallsOn(fleet[0], absl::CivilDay(2026, 2, 15 + day))[call].came);
      EXPECT_THAT(said[call], HasSubstr(fmt::format("{} Feb", 15 + day)));
    }
    EXPECT_THAT(said[call], AllOf(HasSubstr(fmt::format("made on {} of 14 days", made)),
                                  HasSubstr("against 30 minutes planned")));
    if (missed > 0) {
      EXPECT_THAT(said[call], HasSubstr(fmt::format("missed on {}.", missed)));
    }
    all_missed += missed;
  }
  EXPECT_GT(all_missed, 3);
}

TEST(Assessment, KeepsConclusionsWithTheirPeriod) {
  TestServer server;
  AddLived(server, "a");
  const auto conclude = [&](const std::string& fields) {
    return server
        .Call<v1::Conclusions, v1::SetConclusionsRequest>(
            "resident: 'a' start_date: '2026-02-01' " + fields)
        .status();
  };
  Must(conclude("end_date: '2026-02-14' etag: '0' text: 'Needs a lunch call.\\nReview in May.'"));
  EXPECT_TRUE(absl::IsAborted(conclude("end_date: '2026-02-14' etag: '0' text: 'Stale.'")));
  for (const std::string& bad :
       {std::string("end_date: '2026-01-31'"), std::string("end_date: '2026-04-01'"),
        "end_date: '2026-02-14' text: '" + std::string(20'001, 'x') + "'"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(conclude(bad)));
  }
  server.Restart();
  const v1::Assessment same = Assess(server);
  EXPECT_EQ(same.conclusions().text(), "Needs a lunch call.\nReview in May.");
  EXPECT_EQ(same.conclusions().author(), "admin");
  EXPECT_TRUE(same.other_conclusions().empty());
  const v1::Assessment shorter = Assess(server, "days: 7");
  EXPECT_EQ(shorter.conclusions().text(), "");
  ASSERT_EQ(shorter.other_conclusions_size(), 1);
}

}  // namespace
}  // namespace hearth::testing
