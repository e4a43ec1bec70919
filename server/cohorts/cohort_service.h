// The handlers of hearth.v1.CohortService.
#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddCohortService(Api& api, Backend& backend);

}  // namespace hearth::server
