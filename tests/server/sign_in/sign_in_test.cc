// Second factors, sessions and expiry, on a simulated clock.
#include <algorithm>
#include <cstdio>
#include <set>

#include "hearth/v1/people.pb.h"
#include "hearth/v1/sign_in.pb.h"
#include "server/api/calls/api.h"
#include "server/storage/store.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using clients::Client;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kPassword[] = "password: 'twelve or more letters'";

class SigningIn : public ::testing::Test {
 protected:
  std::string NewToken(const std::string& fields) {
    return Must(server_.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>("token {" + fields +
                                                                              "}"))
        .secret();
  }
  std::string NewPerson(const std::string& name) {
    std::string secret = NewToken("role: ROLE_ADMINISTRATOR name: '" + name + "'");
    Must(server_.Call<v1::Token, v1::SetPasswordRequest>("name: '" + name + "' " + kPassword));
    return secret;
  }
  Client As(const std::string& secret) { return {server_.server().Channel(), secret}; }
  absl::Status Look(const std::string& secret) {
    return As(secret).Call<v1::ListAlertsResponse>(v1::ListAlertsRequest()).status();
  }
  void Wait(absl::Duration time) { server_.clock().Set(server_.now() + time); }
  std::string In(absl::Duration time) {
    return "expire_time { seconds: " + std::to_string(absl::ToUnixSeconds(server_.now() + time)) +
           "}";
  }

  // As a phone whose clock is `ahead` would show it.
  std::string Code(absl::Duration ahead = {}) {
    const std::string command = "oathtool --totp --base32 --now @" +
                                std::to_string(absl::ToUnixSeconds(server_.now() + ahead)) + " " +
                                key_;
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
    std::string code(6, ' ');
    EXPECT_EQ(std::fread(code.data(), 1, code.size(), output.get()), code.size());
    return "code: '" + code + "'";
  }
  // Returns the session.
  std::string Enrol(const std::string& secret) {
    key_ = Must(As(secret).Call<v1::BeginEnrolmentResponse>(
                    Parse<v1::BeginEnrolmentRequest>(kPassword)))
               .secret();
    return Must(As(secret).Call<v1::Session>(Parse<v1::FinishEnrolmentRequest>(Code()))).secret();
  }
  absl::StatusOr<v1::Session> Start(const std::string& secret, const std::string& code) {
    return As(secret).Call<v1::Session>(Parse<v1::StartSessionRequest>(code));
  }
  absl::Status Require() {
    return server_
        .Call<v1::SignInPolicy, v1::SetSignInPolicyRequest>(
            "policy { requires_second_factor: true }")
        .status();
  }
  v1::Token Listed(const std::string& name) {
    const auto all = Must(server_.Call<v1::ListTokensResponse, v1::ListTokensRequest>());
    const auto found = std::ranges::find(all.tokens(), name, &v1::Token::name);
    return found == all.tokens().end() ? v1::Token() : *found;
  }
  int StoredSessions() {
    server::Batch unused;
    return Must(
        server_.server().store().StageDeletion({server::Key(server::Table::kSession)}, {}, unused));
  }

  TestServer server_;
  std::string key_;
};

TEST_F(SigningIn, ACodeWorksOnceAndOnlyNearItsTime) {
  const std::string token = NewPerson("p");
  EXPECT_TRUE(absl::IsPermissionDenied(
      As(token).Call<v1::BeginEnrolmentResponse>(v1::BeginEnrolmentRequest()).status()));
  const std::string session = Enrol(token);
  Must(Look(session));
  EXPECT_THAT(Look(token).ToString(), HasSubstr("needs its second factor"));
  EXPECT_THAT(Start(token, Code()).status().ToString(), HasSubstr("has been used"));

  Wait(absl::Minutes(5));
  for (const int seconds : {-60, 60}) {
    EXPECT_THAT(Start(token, Code(absl::Seconds(seconds))).status().ToString(), HasSubstr("wrong"));
  }
  EXPECT_TRUE(absl::IsFailedPrecondition(Start(session, Code()).status()));
  Must(Look(Must(Start(token, Code(absl::Seconds(30)))).secret()));
  server_.Restart();
  for (const int seconds : {30, 0}) {
    EXPECT_THAT(Start(token, Code(absl::Seconds(seconds))).status().ToString(), HasSubstr("used"));
  }
}

TEST_F(SigningIn, GuessesAreFewEvenAcrossRestartsAndAnAdministratorResets) {
  const std::string token = NewPerson("p");
  Enrol(token);
  const std::string wrong = Code(absl::Hours(-1));
  int guesses = 0;
  for (int hour = 0; hour < 30 * 24; ++hour, Wait(absl::Hours(1))) {
    while (absl::IsPermissionDenied(Start(token, wrong).status())) ++guesses;
    if (hour == 0) {
      EXPECT_EQ(guesses, 5);
      server_.Restart();
      EXPECT_TRUE(absl::IsResourceExhausted(Start(token, Code(absl::Seconds(30))).status()));
    }
  }
  EXPECT_LE(guesses, 45);

  const std::string colleague = NewToken("name: 'c' role: ROLE_COORDINATOR all_teams: true");
  const auto reset = Parse<v1::ResetSecondFactorRequest>("name: 'p'");
  EXPECT_TRUE(absl::IsPermissionDenied(As(colleague).Call<v1::Token>(reset).status()));
  EXPECT_FALSE(As(token).Call<v1::Token>(reset).ok());
  Must(server_.client().Call<v1::Token>(reset));
  const std::string session = Enrol(token);
  // Not even an administrator's session is enough to drop their own.
  EXPECT_FALSE(As(session).Call<v1::Token>(reset).ok());
  Must(server_.client().Call<v1::Token>(reset));
  EXPECT_TRUE(absl::IsUnauthenticated(Look(session)));
}

TEST_F(SigningIn, RequiringASecondFactorStopsNoProgramAndLeavesPeopleOnlyEnrolment) {
  server_.AddResident("a");
  const std::string hub = NewToken("name: 'hub' role: ROLE_DEVICE resident: 'a'");
  EXPECT_THAT(Require().ToString(), HasSubstr("no administrator could then sign in"));
  const std::string token = NewPerson("p");
  const std::string gateway = NewToken("name: 'gateway' role: ROLE_ADMINISTRATOR");
  EXPECT_THAT(Require().ToString(), HasSubstr("would stop: gateway."));
  Must(server_.Call<v1::Token, v1::SetTokenHolderRequest>("name: 'gateway' is_program: true"));

  v1::WatchAlertsResponse heard;
  const absl::Status end =
      As(token).Watch(v1::WatchAlertsRequest(), heard, [&] { return Require().ok(); });
  EXPECT_TRUE(absl::IsUnauthenticated(end)) << end;
  server_.Restart();
  Must(Look(gateway));
  Must(As(hub).Call<v1::IngestEventsResponse>(v1::IngestEventsRequest()));

  std::vector<std::string> open;
  for (const auto& file : std::filesystem::directory_iterator(HEARTH_SOURCE "/proto/hearth/v1")) {
    const auto* found = google::protobuf::DescriptorPool::generated_pool()->FindFileByName(
        "hearth/v1/" + file.path().filename().string());
    for (int s = 0; found != nullptr && s < found->service_count(); ++s) {
      for (int m = 0; m < found->service(s)->method_count(); ++m) {
        const auto& method = *found->service(s)->method(m);
        google::protobuf::Arena arena;
        const absl::Status status =
            As(token).Watch(server::NewRequest(method, arena), heard, [] { return false; });
        if (!absl::IsUnauthenticated(status) && !absl::IsUnimplemented(status))
          open.push_back(method.name());
      }
    }
  }
  EXPECT_THAT(open, ::testing::UnorderedElementsAre("GetCaller", "BeginEnrolment",
                                                    "FinishEnrolment", "StartSession"));
  Must(Look(Enrol(token)));
  EXPECT_FALSE(
      (server_.Call<v1::Token, v1::SetTokenHolderRequest>("name: 'p' is_program: true").ok()));
}

TEST_F(SigningIn, ASessionOutlastsRestartsButNeitherIdlenessNorItsShift) {
  const std::string token = NewPerson("p");
  const std::string busy = Enrol(token);
  const std::string idle = Must(Start(token, Code(absl::Seconds(30)))).secret();
  for (int hour = 1; hour < 12; ++hour) {
    Wait(absl::Hours(1));
    Must(Look(busy));
    Must(server_.server().Step());
    server_.Restart();
    if (hour == 2) {
      EXPECT_TRUE(absl::IsUnauthenticated(Look(idle)));
    }
  }
  EXPECT_EQ(StoredSessions(), 1);
  Must(server_.server().store().ScanAll([&](std::string_view key, std::string_view value) {
    EXPECT_THAT(std::string(key) + std::string(value), ::testing::Not(HasSubstr(busy)));
    return true;
  }));
  Wait(absl::Hours(1));
  EXPECT_TRUE(absl::IsUnauthenticated(Look(busy)));
  Must(server_.server().Step());
  EXPECT_EQ(StoredSessions(), 0);
}

TEST_F(SigningIn, AnExpiryEndsSessionsAndStreamsAndAnExtensionRevivesNeither) {
  const std::string token = NewPerson("p");
  const std::string session = Enrol(token);
  const auto expire = [&](const std::string& fields) {
    return server_.Call<v1::Token, v1::SetTokenExpiryRequest>(fields).status();
  };
  EXPECT_TRUE(absl::IsInvalidArgument(expire("name: 'p' " + In(absl::Hours(-1)))));
  Must(expire("name: 'p' " + In(absl::Hours(1))));
  EXPECT_THAT(expire("name: 'admin' " + In(absl::Hours(1))).ToString(), HasSubstr("the last"));
  const auto assignees = [&] {
    return Must(server_.Call<v1::ListAssigneesResponse, v1::ListAssigneesRequest>()).names();
  };
  EXPECT_THAT(assignees(), ElementsAre("admin", "p"));

  v1::WatchAlertsResponse heard;
  const absl::Status end = As(session).Watch(v1::WatchAlertsRequest(), heard, [&] {
    Wait(absl::Hours(1));
    return true;
  });
  EXPECT_THAT(end.ToString(), HasSubstr("expired at 2026-03-02 13:00 UTC"));
  EXPECT_TRUE(absl::IsUnauthenticated(Start(token, Code()).status()));
  EXPECT_THAT(assignees(), ElementsAre("admin"));
  Must(expire("name: 'p'"));
  EXPECT_TRUE(absl::IsUnauthenticated(Look(session)));
  Must(Start(token, Code()));
}

TEST_F(SigningIn, TheTeamIsWarnedBeforeAHubsTokenExpires) {
  server_.AddResident("a");
  NewToken("name: 'hub' role: ROLE_DEVICE resident: 'a' " + In(absl::Hours(14 * 24 + 1)));
  server_.Send("a", {{"Kitchen", server_.now()}});
  server_.RunUntil(server_.now() + absl::Minutes(55));
  EXPECT_THAT(server_.Alerts(), IsEmpty());
  server_.RunUntil(server_.now() + absl::Minutes(10));
  ASSERT_EQ(server_.Alerts().size(), 1);
  EXPECT_EQ(server_.Alerts()[0].kind(), "HUB_TOKEN_EXPIRING");
  EXPECT_THAT(server_.Alerts()[0].summary(), HasSubstr("\"hub\" lasts until 13:00 on 2026-03-16"));

  Must(server_.Call<v1::Token, v1::SetTokenExpiryRequest>("name: 'hub'"));
  server_.Restart();
  server_.RunUntil(server_.now() + absl::Minutes(10));
  ASSERT_EQ(server_.Alerts().size(), 1);
  EXPECT_TRUE(server_.Alerts()[0].has_ended_at());
}

TEST_F(SigningIn, ALastUseShowsAtOnceAndIsStoredSeldom) {
  const std::string token = NewToken("name: 'v' role: ROLE_VIEWER all_teams: true");
  EXPECT_FALSE(Listed("v").has_last_use_time());
  const auto stored = [&] {
    absl::Time time;
    Must(server_.server().store().Scan({server::Key(server::Table::kToken)},
                                       [&](std::string_view, std::string_view value) {
                                         v1::StoredToken each;
                                         Must(server::ParseStored(value, each));
                                         if (each.token().name() == "v")
                                           time = FromProto(each.token().last_use_time());
                                         return true;
                                       }));
    return time;
  };
  std::set<absl::Time> writes;
  for (int minute = 0; minute < 35; ++minute) {
    server_.RunUntil(server_.now() + absl::Minutes(1));
    writes.insert(stored());
    Must(Look(token));
    EXPECT_EQ(FromProto(Listed("v").last_use_time()), server_.now());
  }
  EXPECT_LE(writes.size(), 5);
  const absl::Time last = server_.now();
  server_.RunUntil(last + absl::Minutes(10));
  server_.Restart();
  EXPECT_EQ(FromProto(Listed("v").last_use_time()), last);
}

TEST_F(SigningIn, NoTokenCanPassForSomeoneFromTheProvider) {
  for (const char* name : {"Ann (SSO)", "Ann (sso) ", "Ann （SSO）"}) {
    EXPECT_FALSE((server_
                      .Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                          std::string("token { role: ROLE_ADMINISTRATOR name: '") + name + "' }")
                      .ok()))
        << name;
  }
  NewToken("name: 'x' role: ROLE_ADMINISTRATOR issuer: 'https://a' has_second_factor: true");
  EXPECT_EQ(Listed("x").issuer(), "");
  EXPECT_FALSE(Listed("x").has_second_factor());
}

}  // namespace
}  // namespace hearth::testing
