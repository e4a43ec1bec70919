// The service's figures, outcomes' reasons and the lists' filters, on cases worked out on paper.
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "hearth/v1/figures.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Figures : public ::testing::Test {
 protected:
  Figures() {
    Add("london", "north", "Europe/London");
    Add("tokyo", "south", "Asia/Tokyo");
  }

  void Add(const std::string& id, const std::string& team, const std::string& zone) {
    Must(server_.Call<v1::Resident, v1::CreateResidentRequest>(
        "resident {id: '" + id + "' team: '" + team + "' timezone: '" + zone + "'}"));
  }
  void Update(const std::string& id, const std::string& fields) {
    Must(server_.Call<v1::Resident, v1::UpdateResidentRequest>("resident {id: '" + id + "' " +
                                                               fields + "}"));
  }
  void At(const std::string& utc) { server_.clock().Set(Utc(utc)); }
  void Step(const std::string& resident, const alerting::EpisodeStep& step) {
    Must(server_.server().desk().Report(
        &Must(server_.server().residents().Find(resident))->resident, {&step, 1}));
  }
  void Raise(const std::string& resident, v1::AlertSeverity severity = v1::ALERT_SEVERITY_URGENT) {
    Step(resident, {.finding = {.category = v1::ALERT_CATEGORY_SAFETY,
                                .kind = "MORNING_INACTIVITY",
                                .severity = severity}});
  }
  absl::StatusOr<v1::Alert> Work(const std::string& request) {
    return server_.Call<v1::Alert, v1::WorkAlertRequest>(request);
  }
  // Every ten minutes.
  void Beat(const std::string& from, const std::string& until, bool history = false) {
    std::vector<TestServer::Event> events;
    for (absl::Time time = Utc(from); time <= Utc(until); time += absl::Minutes(10)) {
      events.push_back({"", time, v1::EVENT_VALUE_HEARTBEAT});
    }
    server_.Send("london", events, history);
  }

  absl::StatusOr<v1::GetFiguresResponse> Ask(const std::string& request) {
    return server_.Call<v1::GetFiguresResponse, v1::GetFiguresRequest>(request);
  }
  v1::Figures Of(const std::string& month) { return Must(Ask("month: '" + month + "'")).total(); }
  std::vector<std::string> Listed(const std::string& request) {
    std::vector<std::string> ids;
    for (const auto list =
             Must(server_.Call<v1::ListAlertsResponse, v1::ListAlertsRequest>(request));
         const v1::Alert& alert : list.alerts()) {
      ids.push_back(alert.id());
    }
    return ids;
  }

  TestServer server_{Utc("2026-04-01 00:00")};
};

TEST_F(Figures, AMonthAnHourAndADateAreEachHomesOwn) {
  At("2026-04-30 20:30");  // 21:30 in London, and 05:30 on the 1st of May in Tokyo.
  Raise("london");
  Raise("tokyo");
  RaiseFor(server_, "", {"tokyo"});
  const v1::Figures april = Of("2026-04");
  EXPECT_EQ(april.alerts(), 1);
  EXPECT_EQ(april.alerts_by_hour(21), 1);
  EXPECT_EQ(april.kinds(0).title(), "Not up by the usual time");
  EXPECT_EQ(april.fleet_alerts(), 1);
  EXPECT_FALSE(april.has_alerts_per_resident());
  EXPECT_EQ(Of("2026-05").alerts_by_hour(5), 1);
  EXPECT_EQ(Must(Ask("")).month(), "2026-04");

  EXPECT_THAT(Listed("end_date: '2026-04-30'"), ElementsAre("3", "1"));
  EXPECT_THAT(Listed("start_date: '2026-05-01' end_date: '2026-05-01'"), ElementsAre("2"));
  EXPECT_THAT(Listed("team: 'SOUTH'"), ElementsAre("3", "2"));
  EXPECT_THAT(Listed("team: 'south' resident: 'london'"), IsEmpty());
}

TEST_F(Figures, AResidentCountsInTheirPresentTeamAndACallerSeesOnlyTheirOwn) {
  Raise("london");
  Raise("tokyo");
  Raise("tokyo");
  RaiseFor(server_, "", {"london", "tokyo"});
  RaiseFor(server_, "", {"tokyo"});
  const v1::GetFiguresResponse all = Must(Ask(""));
  EXPECT_EQ(all.total().fleet_alerts(), 2);
  EXPECT_EQ(all.teams(0).fleet_alerts(), 1);
  EXPECT_EQ(all.teams(1).fleet_alerts(), 2);
  EXPECT_EQ(all.noisiest_homes(0).resident(), "tokyo");

  const clients::Client north(server_.server().Channel(),
                              Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                                       "token {name: 'n' role: ROLE_VIEWER teams: 'north'}"))
                                  .secret());
  const auto own = [&](const std::string& request = "") {
    return north.Call<v1::GetFiguresResponse>(Parse<v1::GetFiguresRequest>(request));
  };
  EXPECT_EQ(Must(own()).DebugString(), Must(Ask("team: 'north'")).DebugString());
  EXPECT_EQ(Must(own()).total().alerts(), 1);
  EXPECT_EQ(Must(own()).total().fleet_alerts(), 1);
  EXPECT_TRUE(absl::IsNotFound(own("team: 'south'").status()));
  Update("tokyo", "team: 'north'");
  EXPECT_EQ(Must(own()).total().alerts(), 3);
}

TEST_F(Figures, AnAlertThatNobodyAnswersCannotImproveTheResponseTimes) {
  for (int i = 0; i < 4; ++i) Raise("london");
  Raise("london", v1::ALERT_SEVERITY_WARNING);
  At("2026-04-01 00:02");
  Must(Work("alert: '1' acknowledge: true"));
  Must(Work("alert: '3' note: 'A note takes nothing.'"));
  At("2026-04-01 00:10");
  Must(Work("alert: '2' close: ALERT_OUTCOME_REAL"));
  Must(Work("alert: '1' snooze_for {seconds: 36000}"));
  At("2026-04-01 01:00");
  Step("london", {v1::ALERT_ENTRY_KIND_ENDED, "4"});
  At("2026-04-01 03:00");
  Must(Work("alert: '4' close: ALERT_OUTCOME_FALSE_ALARM"));

  const std::string metrics =
      prometheus::TextSerializer().Serialize(server_.server().metrics().Collect());
  EXPECT_THAT(metrics,
              HasSubstr("hearth_alert_acknowledge_seconds_sum{severity=\"urgent\"} 720\n"));
  EXPECT_THAT(metrics, HasSubstr("hearth_alert_close_seconds_sum{severity=\"urgent\"} 600\n"));

  server_.Restart();
  const v1::Figures april = Of("2026-04");
  ASSERT_EQ(april.response_times_size(), 3);
  EXPECT_EQ(april.response_times(0).to_acknowledge().ShortDebugString(),
            "done: 2 ended_first: 1 waiting: 2 longest { seconds: 10800 }");
  EXPECT_EQ(april.response_times(1).severity(), v1::ALERT_SEVERITY_URGENT);
  EXPECT_EQ(april.response_times(1).to_acknowledge().ShortDebugString(),
            "done: 2 ended_first: 1 waiting: 1 median { seconds: 600 } longest { seconds: 10800 }");
  EXPECT_EQ(april.response_times(1).to_close().ShortDebugString(),
            "done: 1 ended_first: 1 waiting: 2 longest { seconds: 10800 }");
}

TEST_F(Figures, AReasonStaysWithItsOutcome) {
  Raise("london");
  EXPECT_TRUE(absl::IsInvalidArgument(
      Work("alert: '1' acknowledge: true reason: OUTCOME_REASON_FALL").status()));
  EXPECT_TRUE(
      absl::IsInvalidArgument(Work("alert: '1' close: ALERT_OUTCOME_REAL reason: 99").status()));
  Must(Work("alert: '1' close: ALERT_OUTCOME_REAL"));
  const v1::Alert closed =
      Must(Work("alert: '1' close: ALERT_OUTCOME_REAL reason: OUTCOME_REASON_FALL"));
  EXPECT_EQ(closed.history().rbegin()->text(), "real: fall");
  // As a program that knows of no reasons repeats it.
  EXPECT_EQ(Must(Work("alert: '1' close: ALERT_OUTCOME_REAL")).etag(), closed.etag());
  EXPECT_EQ(Of("2026-04").outcomes(0).ShortDebugString(),
            "outcome: ALERT_OUTCOME_REAL reason: OUTCOME_REASON_FALL alerts: 1");
  Step("london", {v1::ALERT_ENTRY_KIND_WORSENED, "1"});
  EXPECT_EQ(Of("2026-04").outcomes(0).ShortDebugString(), "alerts: 1");
}

TEST_F(Figures, OnlyMonitoredTimeCountsAndLateEventsMendAnOutage) {
  At("2026-04-20 23:00");  // Midnight in London, with ten days of April left.
  Beat("2026-04-18 00:00", "2026-04-20 22:50", /*history=*/true);
  EXPECT_EQ(Of("2026-04").residents(), 0);
  Update("london", "monitoring: MONITORING_ON");
  Raise("london");
  At("2026-04-26 04:00");
  Beat("2026-04-20 23:00", "2026-04-22 10:00");
  Beat("2026-04-22 16:10", "2026-04-26 04:00");
  EXPECT_EQ(Of("2026-04").monitored_hours(), 4 * 24);  // It is not 06:00 yet.
  At("2026-04-26 23:00");
  Update("london", "monitoring: MONITORING_ENDED");
  At("2026-05-20 00:00");
  // From summaries, then from the outages that were kept with them, then from the disk.
  for (int pass = 0; pass < 3; ++pass) {
    const v1::Figures april = Of("2026-04");
    EXPECT_DOUBLE_EQ(april.resident_months(), 0.2);
    EXPECT_DOUBLE_EQ(april.alerts_per_resident(), 5);
    EXPECT_EQ(april.monitored_hours(), 6 * 24);
    // Less the outage, and all since 05:00 on the last day.
    EXPECT_EQ(april.seen_hours(), 6 * 24 - 6 - 19);
    if (pass == 1) server_.Restart();
  }
  Beat("2026-04-22 10:10", "2026-04-22 16:00");
  EXPECT_EQ(Must(Ask("month: '2026-04'")).least_seen_homes(0).seen_hours(), 6 * 24 - 19);
  EXPECT_EQ(Of("2026-05").residents(), 0);
}

TEST_F(Figures, AHomeThatNeverSentAnythingWasNeverSeen) {
  Update("tokyo", "monitoring: MONITORING_ON");
  At("2026-06-02 00:00");
  const v1::Figures may = Of("2026-05");
  EXPECT_EQ(may.monitored_hours(), 31 * 24);
  ASSERT_TRUE(may.has_seen_share());
  EXPECT_EQ(may.seen_share(), 0);
}

TEST_F(Figures, BadRequestsAndDeletedMonthsAreRefused) {
  for (const std::string month : {"2026", "2026-13", "2026-03-01", "March", "99999-01"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Ask("month: '" + month + "'").status())) << month;
  }
  EXPECT_TRUE(absl::IsNotFound(Ask("team: 'west'").status()));
  for (const char* dates :
       {"start_date: 'today'", "start_date: '2026-04-02' end_date: '2026-04-01'"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(
        server_.Call<v1::ListAlertsResponse, v1::ListAlertsRequest>(dates).status()));
  }
  server_.Restart(/*keep_days=*/120);
  EXPECT_TRUE(Ask("month: '2026-01'").ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(Ask("month: '2025-12'").status()));
}

TEST_F(Figures, TheAuditTrailIsNarrowedByDateTeamAndResident) {
  for (const char* time : {"2026-04-02 00:00", "2026-04-03 23:59", "2026-04-04 00:00"}) {
    At(time);
    for (const char* id : {"london", "tokyo"})
      Update(id, std::string("display_name: '") + time + "'");
  }
  const auto entries = [&](const std::string& request) {
    std::vector<std::string> found;
    for (const auto list = Must(server_.client().AllPages<v1::ListAuditEntriesResponse>(
             Parse<v1::ListAuditEntriesRequest>("page_size: 1 " + request)));
         const v1::AuditEntry& entry : list.entries()) {
      if (entry.method() != "UpdateResident") continue;
      found.push_back(entry.residents(0) +
                      absl::FormatTime(" %d", FromProto(entry.time()), absl::UTCTimeZone()));
    }
    return found;
  };
  EXPECT_THAT(entries("team: 'North' start_date: '2026-04-02' end_date: '2026-04-03'"),
              ElementsAre("london 03", "london 02"));
  EXPECT_THAT(entries("start_date: '2026-04-04'"), ElementsAre("tokyo 04", "london 04"));
  EXPECT_THAT(entries("resident: 'tokyo' end_date: '2026-04-02'"), ElementsAre("tokyo 02"));
}

}  // namespace
}  // namespace hearth::testing
