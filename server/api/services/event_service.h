#pragma once

#include "server/api/calls/api.h"
#include "server/engine/ingest/ingest.h"

namespace hearth::server {

void AddEventService(Api& api, const Residents& residents, const EventLog& log, Ingest& ingest);

// Fills in one page of a resident's events. If it is packed, the columns are returned instead, for
// Exchange::WriteWith.
absl::StatusOr<std::string> ListEvents(const Residents& residents, const EventLog& log,
                                       const v1::ListEventsRequest& request,
                                       v1::ListEventsResponse& response);

}  // namespace hearth::server
