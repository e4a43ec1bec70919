// The handlers of hearth.v1.CohortService.
#pragma once

#include <functional>

#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace hearth::server {

// Returns a function that fits the latest models ahead of the first request, unless the fleet is so
// large that doing it unasked would be a waste.
std::function<void()> AddCohortService(Api& api, Backend& backend);

}  // namespace hearth::server
