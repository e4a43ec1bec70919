// The handlers of hearth.v1.SafetyService.
#pragma once

#include "alerting/watch/pause_model.h"
#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"

namespace hearth::server {

void AddSafetyService(Api& api, const Residents& residents, DaySummaries& summaries,
                      const alerting::GeneralModels& general);

}  // namespace hearth::server
