#pragma once

#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"
#include "server/records/alert_book.h"

namespace hearth::server {

void AddHistoryService(Api& api, const Residents& residents, DaySummaries& summaries,
                       const AlertBook& alerts);

}  // namespace hearth::server
