#pragma once

#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace hearth::server {

void AddAlertService(Api& api, Backend& backend);

v1::GetDetectorPrecisionResponse CountOutcomes(
    const AlertBook& alerts, const std::function<bool(const AlertBook::Brief&)>& counts_in);

}  // namespace hearth::server
