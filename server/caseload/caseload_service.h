#pragma once

#include "server/api/api.h"
#include "server/caseload/sightings.h"

namespace hearth::server {

void AddCaseloadService(Api& api, Backend& backend, const Sightings& sightings);

}  // namespace hearth::server
