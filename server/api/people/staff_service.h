// The methods of StaffService about members of staff. Those about teams are in team_service.h.
#pragma once

#include "base/clock.h"
#include "server/api/calls/api.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddStaffService(Api& api, const Clock& clock, const Residents& residents,
                     const Directory& directory, StaffBook& book);

}  // namespace hearth::server
