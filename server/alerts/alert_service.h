#pragma once

#include "server/api/api.h"
#include "server/runtime/backend.h"

namespace hearth::server {

void AddAlertService(Api& api, Backend& backend);

// Everyone on the staff sees an alert about the fleet, but only their own homes in it.
void HideOthersHomes(const Caller& caller, const Residents& residents, v1::Alert& alert);

v1::GetDetectorPrecisionResponse CountOutcomes(
    const AlertBook& alerts, const std::function<bool(const AlertBook::Brief&)>& counts_in);

}  // namespace hearth::server
