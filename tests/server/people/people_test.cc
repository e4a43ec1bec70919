#include <algorithm>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "hearth/v1/people.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/records/residents.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class People : public ::testing::Test {
 protected:
  People() {
    AddHome("a", "North");
    AddHome("b", "South");
  }

  std::string AddHome(const std::string& id, const std::string& team) {
    return Must(server_.Call<v1::Resident, v1::CreateResidentRequest>(
                    "resident { timezone: 'Europe/London' id: '" + id + "' team: '" + team + "' }"))
        .team();
  }
  clients::Client Holder(const std::string& token) {
    return {
        server_.server().Channel(),
        Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>("token {" + token + "}"))
            .secret()};
  }
  absl::StatusOr<v1::Details> Update(const std::string& details) {
    return server_.Call<v1::Details, v1::UpdateDetailsRequest>("details { resident: 'a' " +
                                                               details + "}");
  }
  absl::StatusOr<v1::StaffMember> SetMember(const std::string& member,
                                            const std::string& more = "") {
    return server_.Call<v1::StaffMember, v1::SetStaffMemberRequest>("member {" + member + "}" +
                                                                    more);
  }
  absl::StatusOr<v1::Team> SetNorth(const std::string& team) {
    return server_.Call<v1::Team, v1::SetTeamRequest>("team { name: 'north' " + team + "}");
  }
  std::string Audit() {
    return Must(server_.Call<v1::ListAuditEntriesResponse, v1::ListAuditEntriesRequest>())
        .DebugString();
  }
  static std::vector<std::string> SeenBy(const clients::Client& client) {
    const auto all = Must(client.Call<v1::ListResidentsResponse>(v1::ListResidentsRequest()));
    std::vector<std::string> ids;
    for (const v1::Resident& resident : all.residents()) ids.push_back(resident.id());
    return ids;
  }

  TestServer server_;
};

TEST_F(People, AContactKeepsTheirIdAndAgreementThroughEdits) {
  const v1::Details first =
      Must(Update("phones: '07700 900001' contacts { name: ' Jo ' } contacts { name: 'Sam' }"));
  EXPECT_THAT(first.phones(), ElementsAre("+447700900001"));
  const std::string jo = first.contacts(0).id();
  Must(server_.Call<v1::Details, v1::RecordAgreementRequest>(
      "resident: 'a' consent { state: CONSENT_STATE_GIVEN author: 'forged' } family_view: '" + jo +
      "'"));
  EXPECT_TRUE(absl::IsAborted(Update("note: 'late' etag: '" + first.etag() + "'").status()));
  server_.Restart();

  const v1::Details next =
      Must(Update("ask_first { state: CONSENT_STATE_GIVEN } "
                  "contacts { name: 'Sam' family_view { state: CONSENT_STATE_GIVEN } } "
                  "contacts { name: 'Joanna' id: '" +
                  jo + "' }"));
  EXPECT_THAT(next.phones(), ElementsAre("+447700900001"));
  EXPECT_TRUE(next.ask_first().empty());
  EXPECT_NE(next.contacts(0).id(), first.contacts(1).id());
  EXPECT_TRUE(next.contacts(0).family_view().empty());
  ASSERT_EQ(next.contacts(1).family_view_size(), 1);
  EXPECT_EQ(next.contacts(1).family_view(0).author(), "admin");
  EXPECT_EQ(FromProto(next.contacts(1).family_view(0).time()), server_.now());
}

TEST_F(People, FaultyDetailsAreRefusedWhole) {
  std::string crowd;
  for (int i = 0; i < 21; ++i) crowd += absl::StrCat("contacts { name: '", i, "' } ");
  for (const std::string& faulty : std::vector<std::string>{
           "phones: 'ask Jo'", "contacts { }", "contacts { name: 'Jo' in_chain: true }",
           "contacts { name: 'Jo' } contacts { name: 'jo' }",
           "contacts { name: 'Jo' id: 'made up' }",
           "contacts { name: 'Jo' email: 'jo@example.org, x@example.org' }",
           "address: '" + std::string(2001, 'x') + "'", crowd}) {
    EXPECT_FALSE(Update("note: 'stored' " + faulty).ok()) << faulty;
  }
  EXPECT_EQ(Must(server_.Call<v1::Details, v1::GetDetailsRequest>("resident: 'a'")).note(), "");
}

TEST_F(People, TheWayInIsInOneReplyAndEachLookIsAudited) {
  const auto set =
      Must(server_.Call<v1::Details, v1::SetWayInRequest>("resident: 'a' way_in: 'code zebra'"));
  EXPECT_TRUE(set.has_way_in());
  std::string shown = set.DebugString() + Must(Update("note: 'n'")).DebugString();
  const auto north = Holder("name: 'n' role: ROLE_COORDINATOR teams: 'North'");
  const auto look = Parse<v1::ShowWayInRequest>("resident: 'a'");
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(Must(north.Call<v1::ShowWayInResponse>(look)).way_in(), "code zebra");
  const auto looks = Must(server_.Call<v1::ListAuditEntriesResponse, v1::ListAuditEntriesRequest>(
      "resident: 'a' caller: 'n'"));
  EXPECT_EQ(std::ranges::count(looks.entries(), "ShowWayIn", &v1::AuditEntry::method), 2);

  v1::ExportResidentResponse record;
  Must(server_.client().Watch(Parse<v1::ExportResidentRequest>("resident: 'a'"), record, [&] {
    shown += record.DebugString();
    return true;
  }));
  EXPECT_THAT(shown + Audit(), Not(HasSubstr("zebra")));
}

TEST_F(People, ErasureTakesTheDetailsFromTheFilesToo) {
  Must(Update("address: 'zebra street' contacts { name: 'zebra' }"));
  Must(server_.Call<v1::Details, v1::SetWayInRequest>("resident: 'a' way_in: 'code zebra'"));
  const auto is_held = [&] {
    bool found = false;
    Must(server_.server().store().ScanAll([&](auto, std::string_view value) {
      found |= value.find("zebra") != std::string_view::npos;
      return true;
    }));
    for (const auto& file : std::filesystem::directory_iterator(server_.folder() / "store")) {
      std::ostringstream bytes;
      bytes << std::ifstream(file.path()).rdbuf();
      found |= bytes.str().find("zebra") != std::string::npos;
    }
    return found;
  };
  ASSERT_TRUE(is_held());
  Must(server_.Call<v1::EraseResidentResponse, v1::EraseResidentRequest>("resident: 'a'"));
  EXPECT_FALSE(is_held());
}

TEST_F(People, ARotaNamesOnlyItsOwnStaffWhoCanBeReached) {
  Must(SetMember("name: 'Priya' teams: 'north' mobile: '07700 900002'"));
  Must(SetMember("name: 'Silent' teams: 'North'"));
  Must(SetMember("name: 'Other' teams: 'South' email: 'o@example.org'"));
  EXPECT_TRUE(absl::IsNotFound(SetMember("name: 'Lost' teams: 'Nrth'").status()));
  EXPECT_TRUE(absl::IsAlreadyExists(SetMember("name: 'priya' etag: '0'").status()));
  for (const char* faulty : {"manager: 'Nobody'", "backups: 'Other'", "backups: 'Silent'",
                             "shifts { staff: 'Priya' start: '8' end: '20:00' }",
                             "timezone: 'Mars'", "exceptions { off: 'Priya' }"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(SetNorth(faulty).status())) << faulty;
  }
  const v1::Team team = Must(SetNorth("shifts { staff: 'PRIYA' start: '8:00' end: '24:00' }"));
  EXPECT_EQ(team.name() + " " + team.timezone() + " " + team.shifts(0).ShortDebugString(),
            R"(North Europe/London staff: "Priya" start: "08:00" end: "00:00")");
  EXPECT_TRUE(absl::IsAborted(SetNorth("manager: 'Priya' etag: '0'").status()));

  EXPECT_TRUE(absl::IsFailedPrecondition(SetMember("name: 'Priya' teams: 'South'").status()));
  EXPECT_TRUE(absl::IsFailedPrecondition(
      SetMember("name: 'Priya'", "update_mask { paths: 'mobile' }").status()));
  const auto remove = [&](const std::string& name) {
    return server_.Call<v1::StaffMember, v1::DeleteStaffMemberRequest>("name: '" + name + "'")
        .status();
  };
  EXPECT_TRUE(absl::IsFailedPrecondition(remove("Priya")));
  Must(remove("silent"));

  server_.Restart();
  const auto north = Must(server_.Call<v1::ListTeamsResponse, v1::ListTeamsRequest>()).teams(0);
  EXPECT_THAT(north.on_duty(), ElementsAre("Priya"));
  EXPECT_EQ(north.gaps_size(), 14);
  EXPECT_EQ(FromProto(north.gaps(0).start_time()), Utc("2026-03-03 00:00"));
  EXPECT_EQ(Must(server_.Call<v1::ListStaffResponse, v1::ListStaffRequest>()).staff_size(), 2);
}

TEST_F(People, ACoordinatorKeepsToTheirOwnTeamsStaff) {
  const auto shared =
      Must(SetMember("name: 'Shared' teams: ['North', 'South'] ntfy_topic: 'zebra'"));
  EXPECT_THAT(shared.DebugString() + Audit(), Not(HasSubstr("zebra")));
  Must(SetMember("name: 'Southerner' teams: 'South'"));
  const auto north = Holder("name: 'n' role: ROLE_COORDINATOR teams: 'North'");
  const auto set = [&](const std::string& member) {
    return north.Call<v1::StaffMember>(Parse<v1::SetStaffMemberRequest>("member {" + member + "}"));
  };
  EXPECT_THAT(Must(set("name: 'Own' mobile: '07700 900003'")).teams(), ElementsAre("North"));
  for (const char* others :
       {"name: 'Shared' email: 'x@example.org'", "name: 'Southerner' teams: 'North'",
        "name: 'Own' teams: ['North', 'South']"}) {
    EXPECT_FALSE(set(others).ok()) << others;
  }
  const std::string seen =
      Must(north.Call<v1::ListStaffResponse>(v1::ListStaffRequest())).DebugString() +
      Must(north.Call<v1::ListTeamsResponse>(v1::ListTeamsRequest())).DebugString() +
      Must(north.Call<v1::ListAssigneesResponse>(v1::ListAssigneesRequest())).DebugString();
  EXPECT_THAT(seen, ::testing::AllOf(HasSubstr("Shared"), Not(HasSubstr("South")),
                                     Not(HasSubstr("zebra"))));
  EXPECT_TRUE(absl::IsNotFound(
      north.Call<v1::GetRotaResponse>(Parse<v1::GetRotaRequest>("team: 'South'")).status()));
  EXPECT_TRUE(absl::IsNotFound(
      north.Call<v1::Team>(Parse<v1::SetTeamRequest>("team { name: 'South' }")).status()));
}

TEST_F(People, ATeamIsOneHoweverItIsSpelt) {
  EXPECT_EQ(AddHome("c", " north"), "North");
  EXPECT_THAT(SeenBy(Holder("name: 'n' role: ROLE_VIEWER teams: 'NORTH'")), ElementsAre("a", "c"));
  const auto early = Holder("name: 'e' role: ROLE_VIEWER teams: 'Émile Zola'");
  EXPECT_EQ(AddHome("d", "émile  zola"), "Émile Zola");
  EXPECT_THAT(SeenBy(early), ElementsAre("d"));
}

TEST_F(People, TeamsThatWereStoredApartStayApartUntilTheyAreMerged) {
  Must(server_.server().residents().Create(Parse<v1::Resident>(
      "id: 'old' team: 'north' timezone: 'UTC' monitoring: MONITORING_NOT_STARTED")));
  server_.Restart();
  const auto lower = Holder("name: 'lower' role: ROLE_VIEWER teams: 'north'");
  const auto upper = Holder("name: 'upper' role: ROLE_VIEWER teams: 'North'");
  const auto south = Holder("name: 'south' role: ROLE_VIEWER teams: 'South'");
  Must(SetMember("name: 'Priya' teams: 'north' email: 'p@example.org'"));
  Must(SetNorth("shifts { staff: 'Priya' start: '00:00' end: '00:00' }"));
  const auto teams = [&] {
    return Must(server_.Call<v1::ListTeamsResponse, v1::ListTeamsRequest>());
  };
  EXPECT_THAT(teams().teams(0).spelt_alike(), ElementsAre("north"));
  EXPECT_THAT(SetMember("name: 'X' teams: 'NORTH'").status().ToString(), HasSubstr("could be"));

  const auto remove = [&](const std::string& how) {
    return server_.Call<v1::DeleteTeamResponse, v1::DeleteTeamRequest>("name: 'north' " + how);
  };
  EXPECT_TRUE(absl::IsFailedPrecondition(remove("").status()));
  EXPECT_THAT(Must(remove("merge_into: 'North' preview: true")).tokens_that_see_more(),
              ElementsAre("lower", "upper"));
  EXPECT_THAT(SeenBy(lower), ElementsAre("old"));
  EXPECT_THAT(SeenBy(upper), ElementsAre("a"));

  Must(remove("merge_into: 'North'"));
  EXPECT_THAT(SeenBy(lower), ElementsAre("a", "old"));
  EXPECT_THAT(SeenBy(upper), ElementsAre("a", "old"));
  EXPECT_THAT(SeenBy(south), ElementsAre("b"));
  EXPECT_EQ(teams().teams_size(), 2);
  EXPECT_THAT(teams().teams(0).on_duty(), ElementsAre("Priya"));
}

TEST_F(People, OnceThereAreStaffAnAssigneeIsOneOfThem) {
  server_.Send("a", {{"SOS button", server_.now()}});
  const std::string alert = server_.Alerts().at(0).id();
  const auto assign = [&](const std::string& name) -> std::string {
    const auto worked = server_.Call<v1::Alert, v1::WorkAlertRequest>("alert: '" + alert +
                                                                      "' assign: '" + name + "'");
    return worked.ok() ? worked->assignee() : "refused";
  };
  EXPECT_EQ(assign("late shift"), "late shift");
  Must(SetMember("name: 'Priya' teams: 'North'"));
  Must(SetMember("name: 'Other' teams: 'South'"));
  Holder("name: 'desk' role: ROLE_COORDINATOR teams: 'North'");
  Holder("name: 'onlooker' role: ROLE_VIEWER teams: 'North'");
  EXPECT_EQ(assign("priya"), "Priya");
  EXPECT_EQ(assign("Desk"), "desk");
  for (const char* name : {"late shift", "Other", "onlooker"}) EXPECT_EQ(assign(name), "refused");
  EXPECT_EQ(assign(""), "");
}

}  // namespace
}  // namespace hearth::testing
