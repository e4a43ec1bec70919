// The operator's config file: who can be told, and which alerts go to them. docs/delivery.md
// describes every key.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "hearth/v1/alert.pb.h"

namespace hearth::alerting {

enum class Channel { kEmail, kWebhook, kAlertmanager, kNtfy };
// In the enum's order. Each is also the key that gives a recipient's address.
inline constexpr std::string_view kChannelNames[] = {"email", "webhook", "alertmanager", "ntfy"};

enum class Audience { kCarer, kRelative, kResident };
inline constexpr std::string_view kAudienceNames[] = {"carer", "relative", "resident"};

inline std::string NameOf(Channel channel) {
  return std::string(kChannelNames[static_cast<int>(channel)]);
}
inline std::string NameOf(Audience audience) {
  return std::string(kAudienceNames[static_cast<int>(audience)]);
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

  // Whether a person reads the messages as they are. A program is told of every change of state.
  bool IsPerson() const { return channel == Channel::kEmail || channel == Channel::kNtfy; }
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

struct DeliveryConfig {
  std::string dashboard_url;  // Without a final slash. May be empty.
  std::string email_from;
  std::map<std::string, Recipient, std::less<>> recipients;
  std::map<std::string, Route, std::less<>> routes;
};

}  // namespace hearth::alerting
