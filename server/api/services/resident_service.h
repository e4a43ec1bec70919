#pragma once

#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace hearth::server {

void AddResidentService(Api& api, Backend& backend);

}  // namespace hearth::server
