// The handlers of hearth.v1.RoutineService.
#pragma once

#include "server/api/calls/api.h"
#include "server/derived/kept_results.h"

namespace hearth::server {

void AddRoutineService(Api& api, const Residents& residents, DaySummaries& summaries,
                       KeptResults& results);

}  // namespace hearth::server
