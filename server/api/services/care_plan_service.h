// The handlers of hearth.v1.CarePlanService.
#pragma once

#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"
#include "server/derived/home_writer.h"

namespace hearth::server {

void AddCarePlanService(Api& api, const Clock& clock, const Residents& residents,
                        HomeWriter& writer, const EventLog& events, DaySummaries& summaries);

}  // namespace hearth::server
