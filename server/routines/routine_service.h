// The handlers of hearth.v1.RoutineService.
#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddRoutineService(Api& api, Backend& backend);

}  // namespace hearth::server
