#include <rocksdb/db.h>
#include <rocksdb/utilities/debug.h>

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/private_file.h"
#include "hearth/v1/assessment.pb.h"
#include "hearth/v1/cohort.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/engine/delivery/letters.h"
#include "server/engine/privacy/retention.h"
#include "server/records/family/family_book.h"
#include "server/records/stored_messages.h"
#include "server/records/stored_questions.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// "who method residents failure", oldest first.
std::vector<std::string> AuditLines(const TestServer& server, const std::string& filter) {
  std::vector<std::string> lines;
  const auto all = Must(server.client().AllPages<v1::ListAuditEntriesResponse>(
      Parse<v1::ListAuditEntriesRequest>(filter + " page_size: 2")));
  for (const v1::AuditEntry& entry : all.entries()) {
    lines.insert(lines.begin(),
                 absl::StrCat(entry.caller(), " ", entry.method(), " ",
                              absl::StrJoin(entry.residents(), ","), " ", entry.failure()));
  }
  return lines;
}

// The files that hold the text as it is, and the tables with a live or deleted record that does.
std::set<std::string> TracesOf(const std::string& text, const std::filesystem::path& store) {
  std::set<std::string> traces;
  for (const auto& file : std::filesystem::directory_iterator(store)) {
    if (Must(ReadSmallFile(file.path())).find(text) != std::string::npos) {
      traces.insert(file.path().filename());
    }
  }
  rocksdb::DB* opened = nullptr;
  EXPECT_TRUE(rocksdb::DB::OpenForReadOnly({}, store, &opened).ok());
  const std::unique_ptr<rocksdb::DB> db(opened);
  std::vector<rocksdb::KeyVersion> versions;
  EXPECT_TRUE(rocksdb::GetAllKeyVersions(db.get(), {}, {}, SIZE_MAX, &versions).ok());
  for (const rocksdb::KeyVersion& version : versions) {
    if ((version.user_key + version.value).find(text) != std::string::npos) {
      traces.insert("table " + version.user_key.substr(0, 1));
    }
  }
  return traces;
}

TEST(Privacy, TheAuditTrailShowsViewsChangesAndRefusals) {
  TestServer server;
  Must(server.Call<v1::Resident, v1::CreateResidentRequest>(
      "resident { id: 'a' timezone: 'UTC' team: 'north' }"));
  server.AddResident("b");
  const clients::Client north(server.server().Channel(),
                              Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                                       "token { name: 'n' role: ROLE_COORDINATOR teams: 'north' }"))
                                  .secret());
  const auto get = [&](const std::string& id) {
    north.Call<v1::Resident>(Parse<v1::GetResidentRequest>("resident: '" + id + "'")).IgnoreError();
  };
  get("a");
  get("a");
  get("b");
  Must(north.Call<v1::ListResidentsResponse>(v1::ListResidentsRequest()));
  for (const std::string zone : {"Europe/Paris", "Nowhere"}) {
    north
        .Call<v1::Resident>(
            Parse<v1::UpdateResidentRequest>("resident { id: 'a' timezone: '" + zone + "' }"))
        .IgnoreError();
  }
  north.Call<v1::ListTokensResponse>(v1::ListTokensRequest()).IgnoreError();
  server.clock().Set(server.now() + absl::Minutes(10));
  get("a");
  server.Restart();
  EXPECT_THAT(AuditLines(server, "caller: 'n'"),
              ElementsAre("n GetResident a ", "n GetResident b NOT_FOUND", "n ListResidents a ",
                          "n UpdateResident a ", "n UpdateResident a INVALID_ARGUMENT",
                          "n ListTokens  PERMISSION_DENIED", "n GetResident a "));
  EXPECT_EQ(AuditLines(server, "resident: 'b'").front(), "admin CreateResident b ");
}

// What the newest entry but this call's own changed.
std::vector<std::string> LastChanges(const TestServer& server) {
  std::vector<std::string> lines;
  const auto page =
      Must(server.Call<v1::ListAuditEntriesResponse, v1::ListAuditEntriesRequest>("page_size: 2"));
  for (const v1::AuditChange& change : page.entries(1).changes()) {
    lines.push_back(
        absl::StrCat(change.field(), ": ", change.old_value(), " > ", change.new_value()));
  }
  return lines;
}

TEST(Privacy, TheAuditTrailShowsWhatEachEditChanged) {
  using ::testing::Contains;
  TestServer server;
  server.AddResident("a");
  EXPECT_THAT(LastChanges(server), Contains("timezone:  > UTC"));
  const auto update = [&](const std::string& fields) {
    server.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: 'a' " + fields + " }")
        .IgnoreError();
    return LastChanges(server);
  };
  update("alert_settings { safety { kind: 'INACTIVITY' limit { seconds: 7200 } } }");
  EXPECT_THAT(update("team: 'north' alert_settings { safety { kind: 'INACTIVITY' off: true } }"),
              ElementsAre("team:  > north", "alert_settings.safety[INACTIVITY].off:  > true",
                          "alert_settings.safety[INACTIVITY].limit: 2h > "));
  EXPECT_THAT(update("team: 'south' timezone: 'Nowhere'"), IsEmpty());
  std::string sensors;
  for (int i = 0; i < 60; ++i) absl::StrAppend(&sensors, "sensors { name: 's", i, "' } ");
  EXPECT_THAT(update(sensors + "alert_settings {}"),
              ::testing::IsSupersetOf({"sensors:  > 10 more changed",
                                       "alert_settings.safety[INACTIVITY].off: true > "}));

  const std::string stay = Must(server.Call<v1::Resident, v1::SetLifeEventRequest>(
                                    "resident: 'a' life_event { kind: LIFE_EVENT_KIND_HOSPITAL }"))
                               .life_events(0)
                               .id();
  EXPECT_THAT(LastChanges(server),
              Contains("life_events[" + stay + "].start_time:  > 2026-03-02T12:00:00Z"));
  Must(server.Call<v1::Resident, v1::DeleteLifeEventRequest>("resident: 'a' life_event: '" + stay +
                                                             "'"));
  EXPECT_THAT(LastChanges(server), Contains("life_events[" + stay + "].kind: hospital > "));
  Must(server.Call<v1::Resident, v1::RecordConsentRequest>(
      "resident: 'a' consent { state: CONSENT_STATE_GIVEN }"));
  EXPECT_THAT(LastChanges(server), Contains("consents[1].state:  > given"));

  Must(server.Call<v1::Alert, v1::WorkAlertRequest>("alert: '" + RaiseFor(server, "a") +
                                                    "' acknowledge: true note: 'Rang.'"));
  EXPECT_THAT(LastChanges(server), ElementsAre("state: open > acknowledged", "note:  > Rang."));

  Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
      "token { name: 'n' role: ROLE_VIEWER teams: 'north' }"));
  EXPECT_THAT(LastChanges(server), ElementsAre("name:  > n", "role:  > viewer",
                                               HasSubstr("create_time"), "teams:  > north"));
  Must(server.Call<v1::Token, v1::SetPasswordRequest>("name: 'n' password: 'twelve letters'"));
  EXPECT_THAT(LastChanges(server), ElementsAre("password:  > (a new one)"));
  Must(server.Call<v1::Token, v1::RevokeTokenRequest>("name: 'n'"));
  EXPECT_THAT(LastChanges(server), Contains("role: viewer > "));
}

TEST(Privacy, WithdrawnConsentStopsMonitoringUntilItIsGivenAgain) {
  TestServer server;
  server.AddResident("a");
  server.Send("a", {{"Hall", server.now()}});
  RaiseFor(server, "a");
  const auto record = [&](const std::string& state) {
    return Must(server.Call<v1::Resident, v1::RecordConsentRequest>(
        "resident: 'a' consent { state: CONSENT_STATE_" + state + " }"));
  };
  EXPECT_EQ(record("WITHDRAWN").monitoring(), v1::MONITORING_ENDED);
  EXPECT_EQ(server.Alerts().back().state(), v1::ALERT_STATE_ENDED);
  EXPECT_THAT(server.TrySend("a", {{"Hall", server.now()}}).status().ToString(),
              HasSubstr("consent"));
  EXPECT_FALSE((server
                    .Call<v1::Resident, v1::UpdateResidentRequest>(
                        "resident { id: 'a' monitoring: MONITORING_ON }")
                    .ok()));
  EXPECT_EQ(record("GIVEN").consents(0).author(), "admin");
  server.Send("a", {{"Kitchen", server.now()}});
  EXPECT_EQ(Must(server.Call<v1::Resident, v1::GetResidentRequest>("resident: 'a'")).monitoring(),
            v1::MONITORING_ON);
}

TEST(Privacy, AnExportHoldsEverythingAndAnErasureLeavesNothing) {
  TestServer server;
  const auto fleet = SimulatedFleet(2);
  const std::string kept = fleet[0].Id();
  const std::string gone = fleet[1].Id();
  const std::string naming = "resident: '" + gone + "' ";
  AddFleet(server, fleet);
  SendLive(server, fleet, server.now() - absl::Hours(24 * 20), server.now());
  server.RunUntil(server.now() + absl::Minutes(5));
  Must(server.Call<v1::ListCohortModelsResponse, v1::ListCohortModelsRequest>());
  const auto hub = Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
      "token { name: 'hub of " + gone + "' role: ROLE_DEVICE " + naming + "}"));
  EXPECT_FALSE(clients::Client(server.server().Channel(), hub.secret())
                   .Call<v1::Token>(v1::GetCallerRequest())
                   .ok());
  Must(server.Call<v1::Resident, v1::UpdateResidentRequest>("resident { id: '" + gone +
                                                            "' display_name: 'private words' }"));
  Must(server.Call<v1::Conclusions, v1::SetConclusionsRequest>(
      naming + "start_date: '2026-02-16' end_date: '2026-03-01' text: 'private words'"));
  server::Batch of_family;
  of_family.Put(server::FamilyKey(gone), Parse<v1::Family>("plans { note: 'private words' }"));
  of_family.Put(server::QuestionsKey(gone), Parse<v1::Questions>("questions { id: 'one' }"));
  Must(server.server().store().Write(of_family));
  Must(server.Call<v1::IngestEventsResponse, v1::IngestEventsRequest>(
      naming + "history: true import_label { id: 'one' name: 'private words' } events { time { " +
      "seconds: " + std::to_string(absl::ToUnixSeconds(server.now()) - 3600) +
      " } value: EVENT_VALUE_HEARTBEAT }"));
  server::Batch letter;
  server::PutMessage(
      server::MessageFor(Parse<v1::Letter>(naming + "text: 'private words'"), server.now()), true,
      letter);
  Must(server.server().store().Write(letter));
  RaiseFor(server, "", {kept, gone});
  server.Restart();  // Some of it is now in table files, and the rest will be in the log.
  const std::string alert = RaiseFor(server, gone);
  Must(
      server.Call<v1::Alert, v1::WorkAlertRequest>("alert: '" + alert + "' note: 'private words'"));

  const auto exported = [&](const std::string& id) {
    std::map<int, int> records;
    v1::ExportResidentResponse record;
    Must(server.client().Watch(
        Parse<v1::ExportResidentRequest>("resident: '" + id + "'"), record, [&] {
          if (!record.has_audit_entry() || id == gone)
            records[record.record_case()] += std::max(record.events().events_size(), 1);
          return true;
        }));
    return records;
  };
  const auto of_kept = exported(kept);
  auto of_gone = exported(gone);
  EXPECT_EQ(of_gone.size(), v1::ExportResidentResponse::descriptor()->field_count());
  EXPECT_EQ(of_gone[v1::ExportResidentResponse::kDay], 21);
  EXPECT_EQ(
      of_gone[v1::ExportResidentResponse::kEvents],
      Must(server.Call<v1::ListEventsResponse, v1::ListEventsRequest>(naming + "packed: true"))
          .packed()
          .steps_size());
  const std::filesystem::path store = server.folder() / "store";
  EXPECT_THAT(TracesOf(gone, store),
              ::testing::IsSupersetOf({"table a", "table e", "table r", "table t", "table u",
                                       "table p", "table D", "table i"}));

  EXPECT_EQ(Must(server.Call<v1::EraseResidentResponse, v1::EraseResidentRequest>(naming)).days(),
            21);
  EXPECT_THAT(TracesOf(gone, store), IsEmpty());
  EXPECT_THAT(TracesOf("private words", store), IsEmpty());
  EXPECT_EQ(exported(kept), of_kept);
  server.RunUntil(server.now() + absl::Hours(20));
  server.Restart();
  EXPECT_THAT(TracesOf(gone, store), IsEmpty());
  EXPECT_GT(std::stoi(RaiseFor(server, kept)), std::stoi(alert));
}

TEST(Privacy, RetentionCountsBackFromTheNewestEvent) {
  const absl::Time now = Utc("2026-03-02 12:00");
  TestServer server(now - absl::Hours(24 * 130));
  server.AddResident("a");
  server.Send("a", {{"Hall", server.now()}});
  RaiseFor(server, "a");
  Must(server.Call<v1::Resident, v1::UpdateResidentRequest>(
      "resident { id: 'a' monitoring: MONITORING_ENDED }"));
  server.clock().Set(now);
  server.Send("a", {{"Hall", now - absl::Hours(24 * 119)}, {"Hall", now}});

  server.clock().Set(now + absl::Hours(24 * 3650));
  server.Restart(/*keep_days=*/120);
  Must(server.server().ApplyRetention());
  EXPECT_THAT(AuditLines(server, "resident: 'a'"),
              ::testing::Not(::testing::Contains(HasSubstr("Create"))));
  EXPECT_EQ(Must(server.Call<v1::ListEventsResponse, v1::ListEventsRequest>("resident: 'a'"))
                .events_size(),
            2);
  EXPECT_THAT(server.Alerts(), IsEmpty());
}

}  // namespace
}  // namespace hearth::testing
