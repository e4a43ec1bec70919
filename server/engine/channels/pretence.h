// For the demo, whose staff and contacts are simulated: their messages are shown, and never sent.
// The config's own recipients still get theirs.
#pragma once

#include <functional>
#include <string>

#include "server/engine/channels/transport.h"

namespace hearth::server {

// `own_url` serves for links if the config has no URL.
alerting::DeliveryConfig WithPretendServers(alerting::DeliveryConfig config,
                                            const std::string& own_url);

// Gives `show` a line about each transfer to those servers, from any thread, and sends the rest.
Sender PretendSender(std::function<void(const std::string&)> show);

}  // namespace hearth::server
