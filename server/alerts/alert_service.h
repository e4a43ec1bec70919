#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddAlertService(Api& api, Backend& backend);

v1::GetDetectorPrecisionResponse CountOutcomes(const AlertBook& alerts);

}  // namespace hearth::server
