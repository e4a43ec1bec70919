// The handlers of hearth.v1.RoutineService.
#pragma once

#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace hearth::server {

void AddRoutineService(Api& api, Backend& backend);

}  // namespace hearth::server
