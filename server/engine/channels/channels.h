// A message in each channel's own format.
#pragma once

#include <optional>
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

// Alertmanager is told what holds now, and told again while it does.
inline constexpr absl::Duration kAlertmanagerRepeat = absl::Minutes(1);

struct AlertmanagerUpdate {
  // Nothing if the alert is no longer the recipient's business.
  std::optional<alerting::Notice> notice;
  // FiringAlert.labels, or empty if it is not firing there.
  std::string labels;
};

// Fires the alerts that need attention and resolves the rest. Sets each update's labels to what
// they are once the transfer has succeeded.
Transfer ComposeAlertmanager(const Envelope& envelope, std::span<AlertmanagerUpdate> updates);

// The value of the webhook-signature header.
std::string SignWebhook(std::string_view key, std::string_view id, int64_t timestamp,
                        std::string_view body);

}  // namespace hearth::server
