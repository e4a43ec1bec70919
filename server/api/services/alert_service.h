#pragma once

#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace hearth::server {

void AddAlertService(Api& api, Backend& backend);

// Whether it is about a resident of the caller's, or lists the home of one.
bool Concerns(const Caller& caller, const Residents& residents, const v1::Alert& alert);
// Takes other teams' homes out of an alert about the fleet, and then what other people wrote on it.
// Returns whether there were any.
bool HideOthersHomes(const Caller& caller, const Residents& residents, v1::Alert& alert);

v1::GetDetectorPrecisionResponse CountOutcomes(
    const AlertBook& alerts, const std::function<bool(const AlertBook::Brief&)>& counts_in);

}  // namespace hearth::server
