// What some hubs send to a URL of their own accord, in forms that their users cannot change:
// Hubitat's Maker API events, and Shelly's sensor reports and RPC notifications.
#pragma once

#include <nlohmann/json.hpp>

#include "absl/status/status.h"

namespace hearth::server {

// Makes `body` a list of the hook's own events, and takes what they came from out of `query`. What
// Hearth has no use for gives no event. Any other request is left as it is.
absl::Status TranslateDialect(nlohmann::json& query, nlohmann::json& body);

}  // namespace hearth::server
