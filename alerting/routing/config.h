// The operator's config file: who can be told, and which alerts go to them. ops/hearth.toml
// describes every key.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "hearth/v1/alert.pb.h"

namespace hearth::alerting {

enum class Channel { kEmail, kWebhook, kAlertmanager, kNtfy, kSms, kVoice };
// In the enum's order. Each is also the key that gives a recipient's address.
inline constexpr std::string_view kChannelNames[] = {"email", "webhook", "alertmanager",
                                                     "ntfy",  "sms",     "voice"};

enum class Audience { kCarer, kRelative, kResident };
inline constexpr std::string_view kAudienceNames[] = {"carer", "relative", "resident"};

inline std::string NameOf(Channel channel) {
  return std::string(kChannelNames[static_cast<int>(channel)]);
}
inline std::string NameOf(Audience audience) {
  return std::string(kAudienceNames[static_cast<int>(audience)]);
}

inline std::optional<Channel> ChannelNamed(std::string_view name) {
  const auto* found = std::ranges::find(kChannelNames, name);
  if (found == std::end(kChannelNames)) return std::nullopt;
  return static_cast<Channel>(found - kChannelNames);
}
inline std::optional<Audience> AudienceNamed(std::string_view name) {
  const auto* found = std::ranges::find(kAudienceNames, name);
  if (found == std::end(kAudienceNames)) return std::nullopt;
  return static_cast<Audience>(found - kAudienceNames);
}

// Whether a person gets the messages as they are. A program is told of every change of state.
inline bool ReachesPerson(Channel channel) {
  return channel != Channel::kWebhook && channel != Channel::kAlertmanager;
}

// A server, and how to get in. Only `server` may be shown to anyone.
struct Endpoint {
  std::string server;  // "https://example.org:443"
  std::string url;
  std::string username;
  std::string password;
  std::string token;
  std::string ca_file;
  bool allow_plaintext = false;
};

struct Recipient {
  std::string name;
  Channel channel = Channel::kEmail;
  Audience audience = Audience::kCarer;
  // Whether messages say whom they are about, and hold any text that might.
  bool names = true;
  Endpoint endpoint;
  std::string email;
  std::string signing_key;  // For a webhook, decoded.
  std::string topic;        // For ntfy.
  std::string phone;        // For texts and calls, as "+447700900123".
  // False for one who is known from the records instead.
  bool is_in_config = true;

  bool IsPerson() const { return ReachesPerson(channel); }
};

// Times since local midnight. The span may run past midnight.
struct QuietHours {
  absl::Duration start;
  absl::Duration end;

  bool Contains(absl::Duration time) const {
    return start < end ? start <= time && time < end : start <= time || time < end;
  }
};

using Names = std::set<std::string, std::less<>>;

struct Route {
  std::string name;
  Names teams;
  Names residents;
  std::set<v1::AlertCategory> categories;  // Empty for all.
  v1::AlertSeverity min_severity = v1::ALERT_SEVERITY_NOTICE;
  Names to;
  Names escalate_to;
  absl::Duration escalate_after;
  std::optional<QuietHours> quiet_hours;
  std::optional<absl::Duration> digest;
  std::optional<absl::TimeZone> zone;  // By default, each home's own.

  bool CoversEveryone() const { return teams.empty() && residents.empty(); }
  // First and second contacts.
  Names Recipients() const {
    Names all = to;
    all.insert(escalate_to.begin(), escalate_to.end());
    return all;
  }
};

// The waits of an urgent alert that nobody has taken.
struct ChainWaits {
  // Time to wake, hear a call out and read a text.
  absl::Duration step = absl::Minutes(3);
  // The least from the start of one round to the next, so that a carer who is alone is not rung
  // without a pause.
  absl::Duration round = absl::Minutes(10);
};

struct OpenIdProvider;

struct DeliveryConfig {
  // These two have no final slash, and may be empty. Phones and Twilio reach Hearth at the second.
  std::string dashboard_url;
  std::string public_url;
  // The servers that any person can be reached through. Twilio's password is its auth token.
  std::map<Channel, Endpoint> servers;
  std::string email_from;
  std::string phone_from;
  ChainWaits chain;
  std::map<std::string, Recipient, std::less<>> recipients;
  std::map<std::string, Route, std::less<>> routes;
  std::shared_ptr<const OpenIdProvider> openid;  // Null if nobody signs in that way.

  bool Supports(Channel channel) const { return servers.contains(channel); }
};

}  // namespace hearth::alerting
