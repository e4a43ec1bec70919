// The handlers of hearth.v1.CohortService.
#pragma once

#include "server/api/calls/api.h"
#include "server/derived/cohorts/model_cache.h"

namespace hearth::server {

void AddCohortService(Api& api, const Residents& residents, DaySummaries& summaries,
                      const Profiles& profiles, CohortModelCache& cache);

}  // namespace hearth::server
