#include "alerting/routing/config.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/server/channels/examples.h"

namespace hearth::server {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(DeliveryConfig, TheExampleIsValidAsShippedAndWithEverySettingTakenUp) {
  const std::string path = HEARTH_SOURCE "/ops/hearth.toml";
  EXPECT_TRUE(LoadDeliveryConfig(path).value().routes.empty());

  std::ifstream file(path);
  std::string text;
  std::string line;
  while (std::getline(file, line) && !line.empty()) continue;
  while (std::getline(file, line)) text += (line.starts_with("# ") ? line.substr(2) : line) + "\n";
  const DeliveryConfig config = LoadConfigText(text).value();

  EXPECT_EQ(config.routes.size(), 3);
  EXPECT_EQ(config.recipients.at("care-team").endpoint.password, "hunter2");
  EXPECT_EQ(config.recipients.at("care-records").signing_key.size(), 24);
  EXPECT_EQ(config.recipients.at("alertmanager").endpoint.url,
            "http://127.0.0.1:9093/api/v2/alerts");
  const Recipient& ntfy = config.recipients.at("on-call");
  EXPECT_EQ(ntfy.endpoint.url, "https://ntfy.example.org/");
  EXPECT_EQ(ntfy.endpoint.server, "https://ntfy.example.org:443");
  EXPECT_EQ(ntfy.topic, "replace-with-a-random-topic");
  EXPECT_FALSE(ntfy.names);
}

TEST(DeliveryConfig, RefusesAMistakeWithItsLineAndNoSecret) {
  const std::string a = "[recipients.a]\n";
  const std::string route = a + "ntfy = 'https://example.org/s3cret'\n[routes.r]\nto = 'a'\n";
  const std::string twilio =
      "public_url = 'https://example.org'\n[twilio]\nurl = 'https://example.org'\n"
      "auth_token = 's3cret'\nfrom = '+447700900000'\n";
  const std::string openid =
      "dashboard_url = 'https://example.org'\n[openid]\nissuer = 'https://example.org'\n"
      "client_id = 'c'\nclient_secret = 's3cret'\n";
  const struct {
    std::string text;
    int line;
    std::string problem;
  } mistakes[] = {
      {"\n[smtp]\npassword = s3cret\n", 3, "Error while parsing"},
      {"[smtp]\npassword = trus3cret\n", 2, "Error while parsing"},
      {"\n[route.r]\n", 2, "unknown key \"route\""},
      {"[openid]\nissuer = 'http://example.org'", 2, "starts https://"},
      {openid.substr(openid.find('[')), 1, "needs a dashboard_url"},
      {openid, 2, "nobody could sign in"},
      {openid + "grants.g = {role = 'administrator'}", 6, "needs when"},
      {openid + "grants.g = {when = 'x', role = 'device'}", 6, "role is administrator"},
      {openid + "grants.g = {when = 'x', role = 'viewer'}", 6, "either teams or all_teams"},
      {"[[routes]]\n", 1, "routes must be a table"},
      {"[routes]\nto = 'a'\n", 2, "to must be a table"},
      {"dashboard_url = 'example.org'", 1, "must start https://"},
      {"[smtp]\nurl = 'https://example.org'\nfrom = 'a@b'", 2, "starts smtps://"},
      {"[smtp]\nurl = 'smtp://example.org'\n", 1, "from must be one plain address"},
      {kExampleSmtp + std::string("password = 's3cret'"), 1, "both username and password"},
      {kExampleSmtp + std::string("password_file = 's3cret'"), 4, "cannot read the password_file"},
      {kExampleSmtp + a + "email = 'a@b>, <c@d'", 5, "one plain address"},
      {kExampleSmtp + a + "email = \"a@b\\r\\nBcc: c@d\"", 5, "one line"},
      {a + "email = 'a@b'", 2, "needs an [smtp]"},
      {a + "sms = '+447700900123'", 2, "needs a [twilio]"},
      {a + "voice = '07700 900123'", 2, "with its country"},
      {twilio + "account_sid = 'SK1'", 6, "account_sid must be AC"},
      {twilio.substr(twilio.find('[')) + "account_sid = 'AC" + std::string(32, '0') + "'", 1,
       "needs public_url"},
      {"[twilio]\nfrom = '+447700900000'", 1, "url must be a URL"},
      {"[ntfy]\ntoken = 's3cret'", 1, "url must be a URL"},
      {"[chain]\nstep_minutes = 0", 2, "from 1 to 1440"},
      {a + "emial = 'a@b'", 1, "exactly one of"},
      {a + "webhook = 'https://example.org/s3cret'", 1, "needs a secret"},
      {a + "webhook = 'https://example.org'\nsecret = 'whsec_s3cret'", 3, "needs a secret"},
      {a + "webhook = 'file:///s3cret'", 2, "starts https://"},
      {a + "ntfy = 'http://example.org/s3cret'", 2, "unencrypted"},
      {a + "ntfy = 'https://example'", 2, "must end in a topic"},
      {a + "ntfy = 'https://example.org/s3cret'\nnames = 'yes'", 3, "true or false"},
      {a + "ntfy = 'https://example.org/s3cret'\naudience = 'son'", 3, "audience must be"},
      {a + "ntfy = 'https://example.org/s3cret'", 1, "is on no route"},
      {a + "ntfy = 'https://example.org/t'\naudience = 'relative'\n[routes.r]\nto = 'a'", 5,
       "would be told about other people"},
      {"[routes.r]\nteams = 'north'", 1, "needs to ="},
      {"[routes.r]\ntoo = 'a'", 2, "unknown key \"too\""},
      {route + "escalate_to = ['b']", 5, "there is no [recipients.b]"},
      {route + "teams = []", 5, "at least one"},
      {route + "categories = ['safty']", 5, "a category is"},
      {route + "min_severity = 'high'", 5, "a severity is"},
      {route + "timezone = 'London'", 5, "unknown time zone"},
      {route + "quiet_hours = '21:00'", 5, "two different times"},
      {route + "quiet_hours = '21:00-09:00'\ndigest = '08:00'", 6, "inside the quiet hours"},
      {route + "escalate_to = 'a'\nescalate_after_minutes = 0", 6, "from 1 to 1440"},
      {route + "escalate_after_minutes = 5", 5, "needs escalate_to"},
  };
  for (const auto& [text, line, problem] : mistakes) {
    SCOPED_TRACE(text);
    const std::string error(LoadConfigText(text).status().message());
    EXPECT_THAT(error, HasSubstr(fmt::format("hearth.toml:{}: ", line)));
    EXPECT_THAT(error, HasSubstr(problem));
    EXPECT_THAT(error, Not(HasSubstr("s3")));
  }
}

TEST(DeliveryConfig, NamesAFileThatCannotBeRead) {
  for (const char* path : {HEARTH_SOURCE "/ops/missing.toml", HEARTH_SOURCE "/ops"}) {
    EXPECT_THAT(std::string(LoadDeliveryConfig(path).status().message()), HasSubstr(path));
  }
}

}  // namespace
}  // namespace hearth::server
