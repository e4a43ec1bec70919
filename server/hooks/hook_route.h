// /hooks/events: events from hubs that can only call a URL.
//
//   GET  /hooks/events?sensor=Kitchen+Motion&value=on
//   POST /hooks/events    {"sensor": "Front Door", "value": "open", "time": 1561881900}
#pragma once

#include "server/api/api.h"
#include "server/http/http_route.h"
#include "server/runtime/clock.h"

namespace hearth::server {

// Both must outlive the route.
HttpRoute HookRoute(const Api& api, const Clock& clock);

}  // namespace hearth::server
