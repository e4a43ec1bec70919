// The parts of the config file that say how to reach someone.
#pragma once

#include "alerting/routing/config.h"
#include "server/engine/channels/config_section.h"

namespace hearth::server {

// [smtp], [twilio] and [ntfy]. Each adds its servers to `config`.
absl::Status ReadMailServer(ConfigSection& section, alerting::DeliveryConfig& config);
absl::Status ReadTwilio(ConfigSection& section, alerting::DeliveryConfig& config);
absl::Status ReadNtfyServer(ConfigSection& section, alerting::DeliveryConfig& config);

// [recipients.NAME]
absl::StatusOr<alerting::Recipient> ReadRecipient(ConfigSection& section,
                                                  const alerting::DeliveryConfig& config);

}  // namespace hearth::server
