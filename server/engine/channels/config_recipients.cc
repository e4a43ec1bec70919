#include "server/engine/channels/config_recipients.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/status_macros.h"
#include "server/engine/channels/url.h"

namespace hearth::server {
namespace {

// The least that Standard Webhooks allows.
constexpr size_t kShortestSigningKey = 24;
// The most that ntfy allows.
constexpr size_t kLongestTopic = 64;

bool IsMadeOf(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

std::string ReadEmailAddress(ConfigSection& section, std::string_view key) {
  std::string address = section.Text(key);
  const size_t at = address.find('@');
  if (at == std::string::npos || !IsMadeOf(address.substr(0, at), ".!#$%&'*+-/=?^_`{|}~") ||
      !IsMadeOf(address.substr(at + 1), ".-")) {
    section.Refuse(key, fmt::format("{} must be one plain address, as name@example.org", key));
  }
  return address;
}

std::string ReadPhoneNumber(ConfigSection& section, std::string_view key) {
  constexpr size_t kFewestDigits = 7;
  constexpr size_t kMostDigits = 15;  // E.164.
  std::string number = section.Text(key);
  const size_t digits = std::ranges::count_if(number, absl::ascii_isdigit);
  if (!number.starts_with('+') || digits != number.size() - 1 || digits < kFewestDigits ||
      digits > kMostDigits) {
    section.Refuse(key, fmt::format("{} must be a number with its country, as +447700900123", key));
  }
  return number;
}

// `plain` is the scheme without TLS.
alerting::Endpoint ReadServer(ConfigSection& section, std::string_view key,
                              const std::string& plain) {
  alerting::Endpoint endpoint{.url = section.Secret(key),
                              .ca_file = section.Path("ca_file"),
                              .allow_plaintext = section.Flag("allow_plaintext").value_or(false)};
  const Url url = Url::Parse(endpoint.url);
  const std::string& scheme = url.scheme;
  endpoint.server = fmt::format("{}://{}:{}", scheme, url.host, url.port);

  if (url.host.empty() || (scheme != plain && scheme != plain + "s")) {
    section.Refuse(key, fmt::format("{0} must be a URL that starts {1}s:// or {1}://", key, plain));
  } else if (scheme == "http" && !url.IsLoopback() && !endpoint.allow_plaintext) {
    section.Refuse(key,
                   "http:// would send residents' details unencrypted; use https://, or set "
                   "allow_plaintext = true");
  }
  return endpoint;
}

alerting::Endpoint ReadEndpoint(ConfigSection& section, std::string_view key,
                                const std::string& plain) {
  alerting::Endpoint endpoint = ReadServer(section, key, plain);
  endpoint.username = section.Text("username");
  endpoint.password = section.Secret("password");
  if (endpoint.username.empty() != endpoint.password.empty()) {
    section.Refuse("username", "give both username and password, or neither");
  }
  return endpoint;
}

alerting::Endpoint ReadHttpEndpoint(ConfigSection& section, std::string_view key) {
  alerting::Endpoint endpoint = ReadEndpoint(section, key, "http");
  endpoint.token = section.Secret("token");
  if (!endpoint.token.empty() && !endpoint.username.empty()) {
    section.Refuse("token", "give a token or a username, not both");
  }
  return endpoint;
}

std::string ReadSigningKey(ConfigSection& section) {
  constexpr std::string_view kPrefix = "whsec_";
  const std::string secret = section.Secret("secret");
  std::string key;
  if (!secret.starts_with(kPrefix) || !absl::Base64Unescape(secret.substr(kPrefix.size()), &key) ||
      key.size() < kShortestSigningKey) {
    section.Refuse("secret",
                   "a webhook needs a secret: whsec_ and at least 24 bytes in base64, as from "
                   "`echo whsec_$(openssl rand -base64 32)`");
  }
  return key;
}

// JSON is published to ntfy's root, and names the topic.
void SplitOffTopic(ConfigSection& section, alerting::Recipient& recipient) {
  std::string& url = recipient.endpoint.url;
  const size_t start = url.rfind('/') + 1;
  recipient.topic = url.substr(start);
  if (Url::Parse(url).path == "/" || !IsMadeOf(recipient.topic, "-_") ||
      recipient.topic.size() > kLongestTopic) {
    section.Refuse("ntfy", "ntfy must end in a topic of up to 64 letters, digits, - and _");
  }
  url.resize(start);
}

void AddAlertsPath(std::string& url) {
  constexpr std::string_view kPath = "/api/v2/alerts";
  if (url.ends_with('/')) url.pop_back();
  if (!url.ends_with(kPath)) url += kPath;
}

alerting::Audience ReadAudience(ConfigSection& section) {
  const std::string word = section.Text("audience");
  if (const auto audience = alerting::AudienceNamed(word)) return *audience;
  if (!word.empty()) section.Refuse("audience", "audience must be carer, relative or resident");
  return alerting::Audience::kCarer;
}

}  // namespace

absl::Status ReadMailServer(ConfigSection& section, alerting::DeliveryConfig& config) {
  config.servers[alerting::Channel::kEmail] = ReadEndpoint(section, "url", "smtp");
  config.email_from = ReadEmailAddress(section, "from");
  return section.Finish();
}

absl::Status ReadTwilio(ConfigSection& section, alerting::DeliveryConfig& config) {
  constexpr size_t kSidLength = 34;
  alerting::Endpoint account = ReadServer(section, "url", "http");
  account.username = section.Text("account_sid");
  account.password = section.Secret("auth_token");
  config.phone_from = ReadPhoneNumber(section, "from");
  if (!account.username.starts_with("AC") || account.username.size() != kSidLength ||
      !IsMadeOf(account.username, "")) {
    section.Refuse("account_sid", "account_sid must be AC and 32 more characters");
  }
  if (account.password.empty()) section.Refuse("auth_token", "Twilio needs an auth_token");
  if (config.public_url.empty()) {
    section.Refuse("", "Twilio needs public_url or dashboard_url, to say which key was pressed");
  }
  if (account.url.ends_with('/')) account.url.pop_back();
  account.url += "/2010-04-01/Accounts/" + account.username;
  (config.servers[alerting::Channel::kSms] = account).url += "/Messages.json";
  (config.servers[alerting::Channel::kVoice] = account).url += "/Calls.json";
  return section.Finish();
}

absl::Status ReadNtfyServer(ConfigSection& section, alerting::DeliveryConfig& config) {
  alerting::Endpoint& server = config.servers[alerting::Channel::kNtfy] =
      ReadHttpEndpoint(section, "url");
  if (!server.url.ends_with('/')) server.url += '/';
  return section.Finish();
}

absl::StatusOr<alerting::Recipient> ReadRecipient(ConfigSection& section,
                                                  const alerting::DeliveryConfig& config) {
  const auto is_given = [&](std::string_view key) { return section.HasSecret(key); };
  if (std::ranges::count_if(alerting::kChannelNames, is_given) != 1) {
    section.Refuse("", fmt::format("recipient \"{}\" needs exactly one of {}", section.name(),
                                   fmt::join(alerting::kChannelNames, ", ")));
    return section.Mistake();
  }
  const std::string_view* key = std::ranges::find_if(alerting::kChannelNames, is_given);
  alerting::Recipient recipient{
      .name = section.name(),
      .channel = static_cast<alerting::Channel>(key - alerting::kChannelNames),
      .audience = ReadAudience(section)};
  // Anyone who learns an ntfy topic can read it.
  recipient.names = section.Flag("names").value_or(recipient.channel != alerting::Channel::kNtfy);

  const auto use_server = [&](std::string_view table) {
    if (config.Supports(recipient.channel)) {
      recipient.endpoint = config.servers.at(recipient.channel);
    } else {
      section.Refuse(*key, fmt::format("{} needs {} table, with a url and a from", *key, table));
    }
  };
  if (recipient.channel == alerting::Channel::kEmail) {
    recipient.email = ReadEmailAddress(section, *key);
    use_server("an [smtp]");
  } else if (recipient.IsPerson() && recipient.channel != alerting::Channel::kNtfy) {
    recipient.phone = ReadPhoneNumber(section, *key);
    use_server("a [twilio]");
  } else {
    recipient.endpoint = ReadHttpEndpoint(section, *key);
  }
  if (recipient.channel == alerting::Channel::kWebhook)
    recipient.signing_key = ReadSigningKey(section);
  if (recipient.channel == alerting::Channel::kNtfy) SplitOffTopic(section, recipient);
  if (recipient.channel == alerting::Channel::kAlertmanager) AddAlertsPath(recipient.endpoint.url);
  RETURN_IF_ERROR(section.Finish());
  return recipient;
}

}  // namespace hearth::server
