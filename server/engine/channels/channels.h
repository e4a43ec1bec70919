// A message in each channel's own format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "alerting/wording/wording.h"
#include "server/engine/channels/transport.h"

namespace hearth::server {

// Under the public URL. After it comes a token that takes one alert.
inline constexpr std::string_view kTakePath = "/take/";

// What a call about an alert asks for.
inline constexpr char kTakeKey[] = "1";
inline constexpr char kTakePrompt[] = "Press 1 to take this.";

struct Envelope {
  const alerting::DeliveryConfig& config;
  const alerting::Recipient& to;
  std::string id;
  absl::Time now;
  // OutboxMessage.alert, for a message that is stored and travels alone.
  std::string alert;
  // Set if the reader can take the alert.
  std::string take_token;
};

// For all but an Alertmanager.
Transfer ComposeNotice(const Envelope& envelope, const alerting::Notice& notice);
Transfer ComposeLetter(const Envelope& envelope, const v1::Letter& letter);
// For people.
Transfer ComposeDigest(const Envelope& envelope, std::span<const alerting::Notice> notices);
Transfer ComposeTest(const Envelope& envelope, std::string_view route);

// That a node cannot reach the record, or does again.
struct Outage {
  std::string node;
  alerting::Wording wording;
  absl::Time start;
  // While it lasts, a time after the next word of it.
  absl::Time end;
};
Transfer ComposeOutage(const Envelope& envelope, const Outage& outage);

// One alert as Alertmanager takes it.
struct AlertmanagerAlert {
  // In JSON. Alertmanager knows an alert by these alone.
  std::string labels;
  alerting::Wording wording;
  absl::Time start;
  absl::Time end;
};

std::string AlertmanagerLabels(const alerting::Recipient& to, const alerting::Case& about);
Transfer ComposeAlertmanager(const Envelope& envelope, std::span<const AlertmanagerAlert> alerts);

// The value of the webhook-signature header.
std::string SignWebhook(std::string_view key, std::string_view id, int64_t timestamp,
                        std::string_view body);

}  // namespace hearth::server
