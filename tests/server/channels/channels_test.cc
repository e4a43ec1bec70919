#include "server/engine/channels/channels.h"

#include <gmock/gmock.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "server/engine/channels/server_reason.h"
#include "tests/server/channels/examples.h"

namespace hearth::server {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Channels : public testing::Test {
 protected:
  Notice NoticeFor(const std::string& name, const Case& about) const {
    return {ShareOf(config_, name, about, now_).value(), about.alert.history_size() - 1};
  }
  Wording Word(const std::string& name, const Case& about) const {
    return WordNotice(config_, config_.recipients.at(name), NoticeFor(name, about));
  }
  Envelope EnvelopeFor(const std::string& name) const {
    return {config_, config_.recipients.at(name), "msg_1", now_};
  }
  std::string Body(const std::string& name, const Case& about) const {
    return ComposeNotice(EnvelopeFor(name), NoticeFor(name, about)).body;
  }

  const absl::Time now_ = InLondon("2026-03-10 23:00");
  const DeliveryConfig config_ = ConfigWith({"carer", "office"}, R"(
      dashboard_url = 'https://hearth.example.org/'
      recipients.son = {email = 'son@example.org', audience = 'relative'}
      recipients.self = {email = 'self@example.org', audience = 'resident'}
      recipients.phone = {ntfy = 'https://example.org/topic'}
      recipients.named = {ntfy = 'https://example.org/topic', names = true}
      recipients.hook = {webhook = 'https://example.org', secret_file = 'webhook.secret'}
      recipients.am = {alertmanager = 'https://example.org'}
      routes.north = {to = ['carer', 'phone', 'named', 'hook', 'am'], teams = 'north'}
      routes.all = {to = 'office'}
      routes.family = {to = ['son', 'self'], residents = 'r1'})");
};

TEST_F(Channels, SignsTheExampleOfTheStandardWebhooksLibraries) {
  EXPECT_EQ(SignWebhook(config_.recipients.at("hook").signing_key, "msg_p5jXN8AQM9LWM0D4loKWxJek",
                        1614265330, R"({"test": 2432232314})"),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST_F(Channels, FamilyGetGentlerWordsAndTheCaveatButNoCasework) {
  Case about = SafetyCase();
  about.alert.set_caveat("A pet lives here.");
  about.alert.set_assignee("night-nurse");
  about.alert.mutable_history(AddEntry(about, v1::ALERT_ENTRY_KIND_NOTE, "2026-03-10 23:01"))
      ->set_text("Key safe 1234");
  AddEntry(about, v1::ALERT_ENTRY_KIND_WORSENED, "2026-03-10 23:02");

  const Wording carer = Word("carer", about);
  EXPECT_EQ(carer.title, "Urgent, worse: door open (Simulated Ada)");
  EXPECT_EQ(carer.link, "https://hearth.example.org/#/alerts/7");
  EXPECT_THAT(carer.body, AllOf(HasSubstr("A pet"), HasSubstr("nurse"), HasSubstr("Key safe")));
  EXPECT_EQ(Word("son", about).title, "Could you check on Simulated Ada?");
  EXPECT_EQ(Word("self", about).title, "Is everything all right?");
  for (const char* name : {"son", "self"}) {
    EXPECT_THAT(Word(name, about).body, AllOf(HasSubstr("50 minutes"), HasSubstr("A pet"),
                                              Not(HasSubstr("nurse")), Not(HasSubstr("Key safe"))));
  }
}

TEST_F(Channels, AnAlarmIsPlainToEveryone) {
  Case about = SafetyCase();
  about.alert.set_kind("SMOKE_ALARM");
  AddEntry(about, v1::ALERT_ENTRY_KIND_WORSENED, "2026-03-10 23:02");
  EXPECT_EQ(Word("carer", about).title, "Urgent, again: smoke alarm (Simulated Ada)");
  EXPECT_EQ(Word("phone", about).title, "Urgent, again: smoke alarm (alert 7)");
  EXPECT_EQ(Word("son", about).title, "Urgent: smoke alarm in Simulated Ada's home");
  EXPECT_EQ(Word("self", about).title, "Urgent: smoke alarm in your home");
  for (const char* name : {"son", "self"}) {
    EXPECT_THAT(Word(name, about).body,
                AllOf(HasSubstr("emergency services"), Not(HasSubstr("ordinary reason"))));
  }
}

TEST_F(Channels, NtfyIsToldNoNamesUnlessAsked) {
  Case about = SafetyCase();
  about.alert.set_assignee("Ada's nurse");
  EXPECT_THAT(Body("phone", about), AllOf(HasSubstr("door open"), HasSubstr(R"("priority":5)"),
                                          Not(HasSubstr("Ada")), Not(HasSubstr("r1"))));
  EXPECT_THAT(Body("named", about), HasSubstr("Simulated Ada"));
  about.alert.mutable_history(AddEntry(about, v1::ALERT_ENTRY_KIND_ENDED, "2026-03-10 23:30"))
      ->set_text("Ada's door was shut.");
  EXPECT_THAT(Body("phone", about),
              AllOf(HasSubstr("Ended"), HasSubstr(R"("priority":3)"), Not(HasSubstr("Ada"))));
  EXPECT_THAT(Body("phone", FleetCase()), AllOf(HasSubstr("2 homes"), Not(HasSubstr("flat"))));
}

TEST_F(Channels, ALongNtfyMessageIsCutBetweenCharacters) {
  Case about = SafetyCase();
  about.alert.set_summary("a");
  for (int i = 0; i < 3000; ++i) about.alert.mutable_summary()->append("é");
  EXPECT_THAT(Body("named", about), AllOf(testing::SizeIs(testing::Lt(4096)), HasSubstr("é…")));
}

TEST_F(Channels, AFleetAlertShowsOnlyTheHomesThatTheRouteCovers) {
  const auto only_north = AllOf(HasSubstr("north-flat"), HasSubstr("north-house"),
                                Not(HasSubstr("south")), Not(HasSubstr("3 homes")));
  EXPECT_THAT(Word("carer", FleetCase()).body, only_north);
  EXPECT_THAT(Body("hook", FleetCase()), only_north);
  EXPECT_THAT(Word("am", FleetCase()).body, only_north);
  EXPECT_THAT(Word("office", FleetCase()).body, HasSubstr("3 homes fell silent"));
  EXPECT_FALSE(ShareOf(config_, "son", FleetCase(), now_));
}

TEST_F(Channels, ANameCannotAddAHeaderOrALongLineToAnEmail) {
  for (const std::string& name : {std::string("A\r\nBcc: b@example.org"), std::string(200, 'x'),
                                  std::string("Zoë"), std::string("=?UTF-8?Q?=0ABcc:?=")}) {
    Case about = SafetyCase();
    about.homes = {ExampleHome("r1", "north", name)};
    const std::string email = Body("carer", about);
    EXPECT_THAT(email, Not(HasSubstr("?Q?")));
    const std::vector<std::string> lines = absl::StrSplit(email, "\r\n");
    for (const std::string& line : lines) {
      EXPECT_LE(line.size(), 76) << line;
      EXPECT_TRUE(std::ranges::all_of(line, absl::ascii_isprint)) << line;
      EXPECT_FALSE(line.starts_with("Bcc")) << line;
    }
  }
}

TEST(ServerReason, IsOneShortLineWithoutSecrets) {
  const Transfer transfer{.endpoint = {.server = "https://example.org:443",
                                       .url = "https://example.org/api/T0123456?key=k-7654321",
                                       .username = "hearth",
                                       .password = "pw1",
                                       .token = "tk_abcdefghijklmnop"},
                          .secret = "my-topic"};
  EXPECT_EQ(QuoteReason("550 No such\r\n user\x1b[2J\xff at example.org/api\r\n", transfer),
            "550 No such user?[2J? at example.org/api");
  for (const char* echo : {"T0123456", "k-7654321", "pw1", "my-topic", "tk_abcdefghijklmnop",
                           "tk_abcdefgh", "aGVhcnRoOnB3MQ==", "AGhlYXJ0aABwdzE="}) {
    EXPECT_THAT(QuoteReason(std::string("bad: ") + echo, transfer),
                testing::MatchesRegex("bad: \\*+"));
  }
  EXPECT_THAT(
      QuoteReason(std::string(195, 'x') + "tk_abcdefghijklmnop" + std::string(999, 'x'), transfer),
      AllOf(testing::SizeIs(203), Not(HasSubstr("tk_"))));
}

}  // namespace
}  // namespace hearth::server
