#pragma once

#include "alerting/routing/config.h"
#include "server/engine/channels/config_section.h"

namespace hearth::server {

// Adds [openid] and its grants to `config`. The provider is not asked anything.
absl::Status ReadOpenId(ConfigSection& section, alerting::DeliveryConfig& config);

}  // namespace hearth::server
