#pragma once

#include "server/api/calls/api.h"
#include "server/derived/sightings.h"

namespace hearth::server {

void AddCaseloadService(Api& api, Backend& backend, const Sightings& sightings);

}  // namespace hearth::server
