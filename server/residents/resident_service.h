#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddResidentService(Api& api, Backend& backend);

}  // namespace hearth::server
