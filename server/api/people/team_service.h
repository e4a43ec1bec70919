// The methods of StaffService about teams and their rotas.
#pragma once

#include "base/clock.h"
#include "server/api/calls/api.h"
#include "server/api/people/team_removal.h"

namespace hearth::server {

void AddTeamService(Api& api, const Clock& clock, const Residents& residents,
                    const Directory& directory, StaffBook& book, TeamRemoval& removal);

}  // namespace hearth::server
