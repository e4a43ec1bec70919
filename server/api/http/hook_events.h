// Reads the loosely written events that hubs send to the hook.
#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hearth/v1/event.pb.h"
#include "server/api/http/http_route.h"

namespace hearth::server {

// The body is one JSON event, a list of them, or {"resident": ..., "events": [...]}, and query
// parameters fill in what it leaves out. With no body, they are the event. An event with no time
// happened at `now`. It also takes what hook_dialects.h lists.
absl::StatusOr<v1::IngestEventsRequest> ReadHookEvents(const HttpRequest& request, absl::Time now);

}  // namespace hearth::server
