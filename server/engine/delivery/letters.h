// Letters, the messages that are about no alert, as the outbox keeps them.
#pragma once

#include <string>

#include "alerting/routing/config.h"
#include "hearth/v1/outbox.pb.h"

namespace hearth::server {

std::string LetterId(const std::string& resident, const std::string& key);
// Its channel is left for whoever knows the recipient.
v1::OutboxMessage MessageFor(const v1::Letter& letter, absl::Time now);

// The webhooks with the audience "resident" on the routes that name this one.
alerting::Names SpeakersOf(const alerting::DeliveryConfig& config, const std::string& resident,
                           const alerting::Names& barred);

}  // namespace hearth::server
