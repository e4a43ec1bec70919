// /hooks/events: events from hubs that can only call a URL.
//
//   GET  /hooks/events?sensor=Kitchen+Motion&value=on
//   POST /hooks/events    {"sensor": "Front Door", "value": "open", "time": 1561881900}
#pragma once

#include "base/clock.h"
#include "server/api/calls/api.h"
#include "server/api/http/http_route.h"

namespace hearth::server {

// Both must outlive the route.
HttpRoute HookRoute(const Api& api, const Clock& clock);

}  // namespace hearth::server
