#pragma once

#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"

namespace hearth::server {

void AddHistoryService(Api& api, const Residents& residents, DaySummaries& summaries);

}  // namespace hearth::server
