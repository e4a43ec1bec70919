// A message in each channel's own format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "alerting/wording/wording.h"
#include "server/engine/channels/transport.h"

namespace hearth::server {

struct Envelope {
  const alerting::DeliveryConfig& config;
  const alerting::Recipient& to;
  std::string id;
  absl::Time now;
};

// For email, ntfy and webhooks.
Transfer ComposeNotice(const Envelope& envelope, const alerting::Notice& notice);
// For email and ntfy.
Transfer ComposeDigest(const Envelope& envelope, std::span<const alerting::Notice> notices);
Transfer ComposeTest(const Envelope& envelope, std::string_view route);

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
