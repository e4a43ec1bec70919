// The parts of the config file that say how to reach someone.
#pragma once

#include <optional>
#include <string>

#include "alerting/delivery/config.h"
#include "alerting/delivery/config_section.h"

namespace hearth::alerting {

struct MailServer {
  Endpoint endpoint;
  std::string from;
};

// [smtp]
absl::StatusOr<MailServer> ReadMailServer(ConfigSection& section);

// [recipients.NAME]
absl::StatusOr<Recipient> ReadRecipient(ConfigSection& section,
                                        const std::optional<MailServer>& mail);

}  // namespace hearth::alerting
