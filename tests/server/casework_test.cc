// Working an alert, life events and triage, through the API.
#include <fmt/format.h>

#include <thread>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/history.pb.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/alert_book.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// It is noon on Monday 2 March. The simulated resident "a" has had three ordinary weeks.
class Casework : public ::testing::Test {
 protected:
  Casework() {
    AddWithHistory("a", 21);
    Pass(absl::Minutes(1));
  }

  // Up from 07:00 to 22:00, and in another room about every ten minutes: on the hour, else a little
  // early.
  void SendRoutine(const std::string& id, absl::Time from, absl::Time to,
                   const std::string& kitchen = "Kitchen") {
    const std::vector<std::string> rooms = {"Bedroom", "Bathroom", kitchen, "Lounge"};
    std::vector<TestServer::Event> events;
    for (int64_t step = absl::ToUnixSeconds(from) / 600 + 1; step <= absl::ToUnixSeconds(to) / 600;
         ++step) {
      const int64_t hour = step / 6 % 24;
      const absl::Time time =
          absl::FromUnixSeconds(step * 600 - step * step % 7 * 60 * (step % 6 > 0));
      if (hour >= 7 && hour < 22) events.push_back({rooms[step % 4], time});
    }
    if (!events.empty()) server_.Send(id, events);
  }
  void AddWithHistory(const std::string& id, int days) {
    server_.AddResident(id);
    SendRoutine(id, server_.now() - days * absl::Hours(24), server_.now());
  }
  void Pass(absl::Duration time) { server_.RunUntil(server_.now() + time); }
  void LiveFor(int hours, const std::string& kitchen = "Kitchen") {
    for (int half = 0; half < 2 * hours; ++half) {
      Pass(absl::Minutes(30));
      SendRoutine("a", server_.now() - absl::Minutes(30), server_.now(), kitchen);
    }
    Pass(absl::Minutes(1));
  }
  std::string In(absl::Duration time) const {
    return fmt::format("{{seconds: {}}}", absl::ToUnixSeconds(server_.now() + time));
  }

  void Step(const std::string& id, const alerting::EpisodeStep& step) {
    server::Server& server = server_.server();
    Must(server.desk().Report(&Must(server.residents().Find(id))->resident, {&step, 1}));
  }
  void Raise(v1::AlertCategory category, const std::string& id = "a",
             v1::AlertSeverity severity = v1::ALERT_SEVERITY_WARNING) {
    Step(id, {.finding = {
                  .category = category, .kind = "KIND", .severity = severity, .summary = "Seen."}});
  }

  clients::Client Colleague(const std::string& name) {
    const auto made = Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
        "token {role: ROLE_COORDINATOR all_teams: true name: '" + name + "'}"));
    return {server_.server().Channel(), made.secret()};
  }
  static absl::StatusOr<v1::Alert> WorkAs(const clients::Client& who, const std::string& action,
                                          int id = 1) {
    return who.Call<v1::Alert>(
        Parse<v1::WorkAlertRequest>(fmt::format("alert: '{}' {}", id, action)));
  }
  absl::StatusOr<v1::Alert> Work(const std::string& action, int id = 1) {
    return WorkAs(server_.client(), action, id);
  }
  v1::Alert Alert(int id = 1) { return server_.Alerts().at(id - 1); }
  std::vector<std::string> OpenKinds() {
    std::vector<std::string> kinds;
    for (const v1::Alert& alert : server_.Alerts()) {
      if (alert.state() == v1::ALERT_STATE_OPEN) kinds.push_back(alert.kind());
    }
    return kinds;
  }

  // Returns its id.
  std::string Record(const std::string& event, const std::string& id = "a") {
    const auto resident = Must(server_.Call<v1::Resident, v1::SetLifeEventRequest>(
        fmt::format("resident: '{}' life_event {{{}}}", id, event)));
    return resident.life_events().rbegin()->id();
  }
  void Update(const std::string& fields, const std::string& id = "a") {
    Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>(
        fmt::format("resident {{id: '{}' {}}}", id, fields)));
  }
  v1::Baseline Baseline() {
    return Must(server_.Call<v1::Baseline, v1::GetBaselineRequest>("resident: 'a'"));
  }
  v1::ListCaseloadResponse Caseload(const std::string& filter = "") {
    return Must(server_.Call<v1::ListCaseloadResponse, v1::ListCaseloadRequest>(filter));
  }
  v1::Case Case() { return Caseload("resident: 'a'").cases(0); }

  TestServer server_;
};

TEST_F(Casework, RecordsEachActionWithItsAuthorAcrossARestart) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  {
    const clients::Client early = Colleague("early shift");
    EXPECT_EQ(Must(WorkAs(early, "acknowledge: true")).state(), v1::ALERT_STATE_ACKNOWLEDGED);
    EXPECT_EQ(Must(Work("acknowledge: true")).history_size(), 2);
    EXPECT_EQ(Case().assignee(), "early shift");
    Must(WorkAs(early, "assign: 'late shift' note: 'No answer.'"));
    EXPECT_EQ(Case().assignee(), "late shift");
    Must(WorkAs(early, "close: ALERT_OUTCOME_EXPECTED"));
  }
  server_.Restart();
  const v1::Alert alert = Alert();
  std::vector<std::string> lines;
  for (const v1::AlertEntry& entry : alert.history())
    lines.push_back(entry.author() + ":" + entry.text());
  EXPECT_THAT(lines, ElementsAre(":Seen.", "early shift:", "early shift:late shift",
                                 "early shift:No answer.", "early shift:expected"));
  EXPECT_EQ(alert.state(), v1::ALERT_STATE_CLOSED);
}

TEST_F(Casework, NobodyOverwritesWhatTheyHaveNotSeen) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  const clients::Client other = Colleague("other");
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {"assign: 'x'", "assign: 'y'"},
           {"snooze_until " + In(absl::Hours(1)), "snooze_until " + In(absl::Hours(9))},
           {"close: ALERT_OUTCOME_REAL", "close: ALERT_OUTCOME_FALSE_ALARM"}}) {
    const std::string stale = Alert().etag();
    const std::string fresh = Must(Work(first)).etag();
    EXPECT_TRUE(absl::IsAborted(WorkAs(other, second).status())) << second;
    EXPECT_TRUE(absl::IsAborted(WorkAs(other, second + " etag: '" + stale + "'").status()));
    EXPECT_EQ(Alert().etag(), fresh);
    EXPECT_NE(Must(WorkAs(other, second + " etag: '" + fresh + "'")).etag(), fresh);
  }
}

TEST_F(Casework, AnActionConflictsOnlyWithAnUnseenEntryThatBearsOnIt) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  const clients::Client other = Colleague("other");
  Must(Work("note: 'Rang.' assign: 'x'"));
  EXPECT_TRUE(absl::IsAborted(WorkAs(other, "seen_entries: 1 assign: 'y'").status()));
  Must(WorkAs(other, "seen_entries: 1 close: ALERT_OUTCOME_REAL"));
  EXPECT_THAT(Work("seen_entries: 3 close: ALERT_OUTCOME_FALSE_ALARM").status().ToString(),
              HasSubstr("other has just closed this alert"));
  Must(Work("seen_entries: 3 note: 'Rang again.'"));
  Must(Work("seen_entries: 4 close: ALERT_OUTCOME_EXPECTED"));
  Step("a", {v1::ALERT_ENTRY_KIND_WORSENED, "1", {.summary = "Worse."}});
  EXPECT_TRUE(absl::IsAborted(Work("seen_entries: 6 close: ALERT_OUTCOME_REAL").status()));
  EXPECT_TRUE(absl::IsInvalidArgument(Work("seen_entries: 8 acknowledge: true").status()));
}

TEST_F(Casework, ASnoozeCanBeEndedOrTakenUp) {
  Raise(v1::ALERT_CATEGORY_EQUIPMENT, "a", v1::ALERT_SEVERITY_URGENT);
  const v1::Alert snoozed = Must(Work("snooze_for {seconds: 43200}"));
  EXPECT_EQ(FromProto(snoozed.snoozed_until()), server_.now() + absl::Hours(12));
  EXPECT_EQ(FromProto(snoozed.longest_snooze()), absl::Hours(12));
  EXPECT_EQ(Must(Work("end_snooze: true")).state(), v1::ALERT_STATE_OPEN);
  Must(Work("snooze_for {seconds: 60}"));
  Must(Work("acknowledge: true"));
  Pass(absl::Minutes(2));
  EXPECT_EQ(Alert().state(), v1::ALERT_STATE_ACKNOWLEDGED);
  EXPECT_FALSE(Alert().has_snoozed_until());
}

TEST_F(Casework, AnAcceptanceCanBeUndoneForAWeek) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  EXPECT_TRUE(absl::IsFailedPrecondition(Work("undo_accept: true").status()));
  EXPECT_TRUE(Must(Work("accept_as_normal: true")).can_undo_accept());
  EXPECT_FALSE(Must(Work("undo_accept: true")).has_ended_at());
  EXPECT_EQ(Case().alert().state(), v1::ALERT_STATE_ACKNOWLEDGED);
  Must(Work("accept_as_normal: true"));
  server_.clock().Set(server_.now() + absl::Hours(7 * 24 + 1));
  EXPECT_TRUE(absl::IsFailedPrecondition(Work("undo_accept: true").status()));
}

TEST_F(Casework, KeepsEveryNoteWrittenAtOnce) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  {
    std::vector<std::jthread> writers;
    for (int i = 0; i < 8; ++i) {
      writers.emplace_back([&] { EXPECT_TRUE(Work("note: 'Rang.'").ok()); });
    }
  }
  EXPECT_EQ(Alert().history_size(), 9);
}

TEST_F(Casework, RefusesAnActionThatMakesNoSenseAndChangesNothing) {
  Raise(v1::ALERT_CATEGORY_SAFETY);
  for (const std::string& action : std::vector<std::string>{
           "", "acknowledge: false", "close: ALERT_OUTCOME_UNSPECIFIED",
           "accept_as_normal: true note: 'x'", "snooze_until " + In(absl::Hours(13)),
           "snooze_until " + In(-absl::Hours(1)), "note: '" + std::string(2001, 'x') + "'"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Work(action).status())) << action;
  }
  EXPECT_EQ(Alert().history_size(), 1);
  EXPECT_TRUE(absl::IsNotFound(Work("acknowledge: true", 2).status()));
}

TEST_F(Casework, ASnoozeMutesNoSafetyAlertAndRunsOutAcrossARestart) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Update("alert_settings {safety {kind: 'INACTIVITY' limit {seconds: 3600}}}");
  Must(Work("snooze_until " + In(absl::Minutes(100))));
  Pass(absl::Minutes(99));
  EXPECT_THAT(OpenKinds(), ElementsAre("INACTIVITY"));
  server_.Restart();
  Pass(absl::Minutes(1));
  EXPECT_THAT(OpenKinds(), ElementsAre("KIND", "INACTIVITY"));
  EXPECT_EQ(Alert().history().rbegin()->kind(), v1::ALERT_ENTRY_KIND_RETURNED);
}

TEST_F(Casework, AClosedAlertComesBackWhenItWorsensAndASnoozedOneThatEndsDoesNot) {
  Update("alert_settings {safety {kind: 'INACTIVITY' limit {seconds: 3600}}}");
  Pass(absl::Minutes(70));
  Must(Work("close: ALERT_OUTCOME_FALSE_ALARM"));
  Pass(absl::Minutes(30));
  EXPECT_THAT(OpenKinds(), IsEmpty());
  EXPECT_THAT(Case().reason(),
              ::testing::EndsWith("Closed as false alarm, though it goes on: No movement for 101 "
                                  "minutes, since 12:00 on Mon 2 Mar."));
  Pass(absl::Minutes(40));
  EXPECT_THAT(OpenKinds(), ElementsAre("INACTIVITY"));
  EXPECT_EQ(Alert().outcome(), v1::ALERT_OUTCOME_UNSPECIFIED);
  const v1::Alert abridged = Case().alert();
  ASSERT_EQ(abridged.history_size(), 1);
  EXPECT_THAT(abridged.history(0).text(), HasSubstr("Still no movement for 2 hours"));
  EXPECT_THAT(abridged.latest_summary(), HasSubstr("Still no movement for 2 h 21 min"));

  Must(Work("snooze_until " + In(absl::Minutes(90))));
  LiveFor(2);
  EXPECT_EQ(Alert().state(), v1::ALERT_STATE_ENDED);
  EXPECT_THAT(OpenKinds(), IsEmpty());
}

TEST_F(Casework, OutcomesGiveADetectorsPrecision) {
  for (int i = 0; i < 5; ++i) Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  EXPECT_TRUE(Must(Work("accept_as_normal: true", 1)).has_ended_at());
  Must(Work("close: ALERT_OUTCOME_REAL", 2));
  Must(Work("close: ALERT_OUTCOME_EXPECTED", 3));
  Must(Work("close: ALERT_OUTCOME_FALSE_ALARM", 4));
  const auto all =
      Must(server_.Call<v1::GetDetectorPrecisionResponse, v1::GetDetectorPrecisionRequest>());
  EXPECT_EQ(all.detectors(0).ShortDebugString(),
            R"(detector: "KIND" raised: 5 real: 2 expected: 1 false_alarms: 1 precision: 0.75)");
}

TEST_F(Casework, AnAbsenceRestsTheChecksUntilTheReturnIsOverdue) {
  const std::string id =
      Record("kind: LIFE_EVENT_KIND_HOSPITAL expected_return_time " + In(absl::Hours(48)));
  Pass(absl::Hours(49));
  EXPECT_THAT(server_.Alerts(), IsEmpty());
  EXPECT_EQ(Case().state(), v1::CASE_STATE_AWAY);
  EXPECT_EQ(Case().reason(), "In hospital, expected back Wed 04 Mar.");
  Pass(absl::Hours(2));
  EXPECT_THAT(OpenKinds(), ElementsAre("RETURN_OVERDUE"));
  Record(
      fmt::format("id: '{}' kind: LIFE_EVENT_KIND_HOSPITAL start_time {} expected_return_time {}",
                  id, In(-absl::Hours(51)), In(absl::Hours(24))));
  Pass(absl::Minutes(2));
  EXPECT_THAT(OpenKinds(), IsEmpty());
}

TEST_F(Casework, MovementDuringAnAbsenceAsksBackAlreadyAndArmsTheChecks) {
  Record("kind: LIFE_EVENT_KIND_AWAY");
  Pass(absl::Hours(22));
  server_.Send("a", {{"Kitchen", server_.now() + absl::Seconds(1)}});
  Pass(absl::Minutes(1));
  ASSERT_THAT(OpenKinds(), ElementsAre("BACK_HOME"));
  EXPECT_THAT(Alert().summary(), HasSubstr("Back already?"));
  Pass(absl::Hours(10));
  EXPECT_THAT(OpenKinds(), ElementsAre("BACK_HOME", "INACTIVITY"));
}

TEST_F(Casework, LateNewsOfAnAbsenceEndsTheAlarm) {
  Pass(absl::Hours(10));
  ASSERT_THAT(OpenKinds(), ElementsAre("INACTIVITY"));
  Record("kind: LIFE_EVENT_KIND_HOSPITAL start_time " + In(-absl::Hours(12)));
  Pass(absl::Minutes(2));
  EXPECT_THAT(OpenKinds(), IsEmpty());
  EXPECT_EQ(Case().state(), v1::CASE_STATE_AWAY);
}

TEST_F(Casework, BackdatedStaysAndVisitsLeaveTheBaselineUntilTheyAreRemoved) {
  const int before = Baseline().observed_days();
  for (const char* kind : {"AWAY", "HOSPITAL", "VISITORS"}) {
    const std::string id = Record(fmt::format("kind: LIFE_EVENT_KIND_{} start_time {} end_time {}",
                                              kind, In(Utc("2026-02-20 00:00") - server_.now()),
                                              In(Utc("2026-02-24 00:00") - server_.now())));
    EXPECT_EQ(Baseline().observed_days(), before - 4) << kind;
    Must(server_.Call<v1::Resident, v1::DeleteLifeEventRequest>("resident: 'a' life_event: '" + id +
                                                                "'"));
    EXPECT_EQ(Baseline().observed_days(), before);
  }
}

TEST_F(Casework, ACareCallIsMaskedOnItsWeekdaysAlone) {
  Record(
      "kind: LIFE_EVENT_KIND_CARE_CALL daily_start: '09:00' daily_end: '10:00' weekdays: 6 "
      "start_time " +
      In(-absl::Hours(240)));
  const auto map = Must(server_.Call<v1::ActivityMap, v1::GetActivityMapRequest>(
      "resident: 'a' end_date: '2026-03-01' days: 2"));
  EXPECT_THAT(map.days(0).unobserved_hours(), ElementsAre(9));
  EXPECT_THAT(map.days(1).unobserved_hours(), IsEmpty());
}

TEST_F(Casework, ACareCallMayLastTheNight) {
  Record(
      "kind: LIFE_EVENT_KIND_CARE_CALL daily_start: '22:00' daily_end: '02:00' weekdays: 6 "
      "start_time " +
      In(-absl::Hours(240)));
  const auto map = Must(server_.Call<v1::ActivityMap, v1::GetActivityMapRequest>(
      "resident: 'a' end_date: '2026-03-01' days: 2"));
  EXPECT_THAT(map.days(0).unobserved_hours(), ElementsAre(22, 23));
  EXPECT_THAT(map.days(1).unobserved_hours(), ElementsAre(0, 1));
}

TEST_F(Casework, ChangingOneFieldOfALifeEventLeavesTheRest) {
  const std::string id =
      Record("kind: LIFE_EVENT_KIND_AWAY note: 'Old' start_time " + In(-absl::Hours(5)));
  const auto change = [&](const std::string& fields, const std::string& path) {
    return server_.Call<v1::Resident, v1::SetLifeEventRequest>(fmt::format(
        "resident: 'a' life_event {{id: '{}' {}}} update_mask {{paths: '{}'}}", id, fields, path));
  };
  Must(change("end_time " + In(-absl::Hours(1)), "end_time"));
  const v1::LifeEvent event = Must(change("note: 'New'", "note")).life_events(0);
  EXPECT_EQ(event.note(), "New");
  EXPECT_EQ(FromProto(event.end_time()) - FromProto(event.start_time()), absl::Hours(4));
  EXPECT_FALSE(Must(change("", "end_time")).life_events(0).has_end_time());
  EXPECT_TRUE(absl::IsInvalidArgument(change("", "colour").status()));
}

TEST_F(Casework, APetOrASecondOccupantIsShownInTriageAndOnAlerts) {
  EXPECT_EQ(Case().caveat(), "");
  Record("kind: LIFE_EVENT_KIND_PET");
  EXPECT_THAT(Case().caveat(), HasSubstr("A pet lives here"));
  Record("kind: LIFE_EVENT_KIND_SECOND_OCCUPANT");
  Raise(v1::ALERT_CATEGORY_SAFETY);
  EXPECT_THAT(Alert().caveat(), HasSubstr("Someone else lives here"));
}

TEST_F(Casework, AReplacedSensorKeepsTheBaseline) {
  const v1::Baseline before = Baseline();
  Update(
      "sensors {name: 'Kitchen' retired: true} sensors {name: 'New one' room: 'Kitchen' kind: "
      "SENSOR_KIND_MOTION}");
  LiveFor(4 * 24, "New one");
  EXPECT_THAT(server_.Alerts(), IsEmpty());
  const v1::Baseline after = Baseline();
  EXPECT_EQ(after.observed_days(), before.observed_days() + 4);
  EXPECT_EQ(after.rooms_size(), before.rooms_size());
}

TEST_F(Casework, AMoveRestartsTheBaselineAndEndsBehaviourAlerts) {
  EXPECT_EQ(Case().state(), v1::CASE_STATE_FINE);
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Record("kind: LIFE_EVENT_KIND_MOVE");
  EXPECT_THAT(OpenKinds(), IsEmpty());
  EXPECT_EQ(Case().state(), v1::CASE_STATE_LEARNING);
  LiveFor(48);
  EXPECT_EQ(Baseline().state(), v1::BASELINE_STATE_LEARNING);
  EXPECT_EQ(Case().reason(), "Learning the routine: 1 of 14 days seen in the last 12 weeks.");
}

TEST_F(Casework, EndingMonitoringStopsAllAlerts) {
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Must(Work("snooze_until " + In(absl::Hours(2))));
  Update("monitoring: MONITORING_ENDED");
  server_.Send("a", {{"Kitchen", server_.now()}});
  Pass(absl::Hours(48));
  EXPECT_EQ(server_.Alerts().size(), 1);
  EXPECT_EQ(Alert().state(), v1::ALERT_STATE_ENDED);
  EXPECT_EQ(Case().state(), v1::CASE_STATE_NOT_MONITORED);
}

TEST_F(Casework, TriagePutsTheWorstFirstOverPagesAndFilters) {
  for (const char* id : {"away", "changed", "new", "taken", "unseen", "urgent"})
    AddWithHistory(id, 1);
  server_.AddResident("silent");
  Update("monitoring: MONITORING_ON team: 'north'", "silent");
  Record("kind: LIFE_EVENT_KIND_AWAY", "away");
  Raise(v1::ALERT_CATEGORY_SAFETY, "taken", v1::ALERT_SEVERITY_URGENT);
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR, "changed");
  Raise(v1::ALERT_CATEGORY_EQUIPMENT, "unseen", v1::ALERT_SEVERITY_URGENT);
  Raise(v1::ALERT_CATEGORY_SAFETY, "urgent", v1::ALERT_SEVERITY_URGENT);
  Must(Work("acknowledge: true"));
  Must(Work("assign: 'nurse'"));

  const auto all = Must(server_.client().AllPages<v1::ListCaseloadResponse>(
      Parse<v1::ListCaseloadRequest>("page_size: 3")));
  std::vector<std::string> rows;
  for (const v1::Case& row : all.cases()) {
    rows.push_back(row.resident() + " " + v1::CaseState_Name(row.state()).substr(11));
  }
  EXPECT_THAT(rows, ElementsAre("urgent NEEDS_ATTENTION", "taken NEEDS_ATTENTION",
                                "unseen CANNOT_SEE", "silent CANNOT_SEE", "changed NEEDS_ATTENTION",
                                "new LEARNING", "away AWAY", "a FINE"));
  EXPECT_EQ(Case().last_room(), "Bedroom");
  EXPECT_EQ(FromProto(Case().last_movement_time()), Utc("2026-03-02 12:00"));
  for (const auto& [filter, id] : {std::pair("team: 'north'", "silent"),
                                   {"assignee: 'nurse'", "taken"},
                                   {"query: 'CHAN'", "changed"},
                                   {"state: CASE_STATE_AWAY", "away"}}) {
    EXPECT_THAT(Caseload(filter).cases(),
                ElementsAre(::testing::Property(&v1::Case::resident, id)));
  }
}

TEST_F(Casework, ALesserAlertNeverStandsInForASilence) {
  Update("alert_settings {safety {kind: 'INACTIVITY' off: true}}");
  Raise(v1::ALERT_CATEGORY_EQUIPMENT, "a", v1::ALERT_SEVERITY_NOTICE);
  EXPECT_TRUE(Case().can_wait());
  server_.clock().Set(server_.now() + absl::Hours(20));
  server_.Send("a", {{"Kitchen", server_.now(), v1::EVENT_VALUE_INACTIVE}});
  const v1::Case row = Case();
  EXPECT_THAT(row.reason(), HasSubstr("No movement since"));
  EXPECT_FALSE(row.has_alert());
  EXPECT_FALSE(row.can_wait());
  EXPECT_THAT(row.other_alerts(), ElementsAre(::testing::Property(&v1::Alert::id, "1")));
}

TEST_F(Casework, ASilenceThatIsSnoozedOrClosedAsRealStaysAboveARoutineAlert) {
  Update("alert_settings {safety {kind: 'INACTIVITY' limit {seconds: 3600}}}");
  Pass(absl::Minutes(70));
  Raise(v1::ALERT_CATEGORY_BEHAVIOUR);
  Must(Work("snooze_for {seconds: 3600}"));
  EXPECT_EQ(Case().alert().id(), "1");
  EXPECT_EQ(Case().other_alerts(0).id(), "2");
  Must(Work("close: ALERT_OUTCOME_REAL"));
  EXPECT_EQ(Case().state(), v1::CASE_STATE_NEEDS_ATTENTION);
  EXPECT_FALSE(Case().can_wait());
  EXPECT_EQ(
      Case().reason(),
      "Closed as real, though it goes on: No movement for 71 minutes, since 12:00 on Mon 2 Mar.");
}

TEST_F(Casework, AWarningThatWasRealIsNotFineWhileItGoesOn) {
  Raise(v1::ALERT_CATEGORY_SAFETY);
  Must(Work("close: ALERT_OUTCOME_REAL"));
  EXPECT_TRUE(Case().can_wait());
  Must(Work("close: ALERT_OUTCOME_EXPECTED"));
  Step("a", {.finding = {.category = v1::ALERT_CATEGORY_SAFETY, .kind = "NIGHT_OUT_HABIT"}});
  Must(Work("close: ALERT_OUTCOME_REAL", 2));
  EXPECT_EQ(Case().state(), v1::CASE_STATE_FINE);
}

TEST_F(Casework, ALengthThatGrowsIsGivenAsOfNow) {
  const auto raise = [&](const std::string& summary) {
    Step("a", {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                           .kind = "KIND",
                           .summary = summary,
                           .evidence = {Parse<v1::Evidence>("unit: 'hours' recent: 10")}}});
  };
  raise("No data for 10 hours, since 02:00.");
  raise("The hub's clock is 10 hours slow.");
  for (const int hours : {13, 16}) {
    server_.clock().Set(server_.now() + absl::Hours(3));
    EXPECT_EQ(Must(Work("note: 'Rang.'")).latest_summary(),
              fmt::format("No data for {} hours, since 02:00.", hours));
  }
  EXPECT_EQ(Alert(2).latest_summary(), Alert(2).summary());
}

TEST_F(Casework, SearchFindsANameAsItWouldBeTyped) {
  Update("display_name: 'Zoë Łucja O’Brien-Weiß'");
  for (const std::string query :
       {"zoe o'brien", "OBRIEN  ZOË", "lucja", "brien weiss", "O’Brien, Z."}) {
    EXPECT_EQ(Caseload("query: \"" + query + "\"").cases_size(), 1) << query;
  }
  EXPECT_EQ(Caseload("query: 'zoe smith'").cases_size(), 0);
}

TEST_F(Casework, ASilentHomeIsNeverFineEvenWithItsAlertsClosed) {
  Pass(absl::Hours(15));
  for (const v1::Alert& alert : server_.Alerts())
    Must(Work("close: ALERT_OUTCOME_EXPECTED", std::stoi(alert.id())));
  EXPECT_EQ(Case().state(), v1::CASE_STATE_CANNOT_SEE);
}

}  // namespace
}  // namespace hearth::testing
