// The parts of the config file that say how to reach someone.
#pragma once

#include <optional>
#include <string>

#include "alerting/routing/config.h"
#include "server/engine/channels/config_section.h"

namespace hearth::server {

struct MailServer {
  alerting::Endpoint endpoint;
  std::string from;
};

// [smtp]
absl::StatusOr<MailServer> ReadMailServer(ConfigSection& section);

// [recipients.NAME]
absl::StatusOr<alerting::Recipient> ReadRecipient(ConfigSection& section,
                                                  const std::optional<MailServer>& mail);

}  // namespace hearth::server
