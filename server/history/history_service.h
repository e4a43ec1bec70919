#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddHistoryService(Api& api, Backend& backend);

}  // namespace hearth::server
