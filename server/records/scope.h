// Whose records a caller may see. The API refuses a request that names anyone else; a handler that
// chooses residents itself, for a list or a view of the fleet, must ask here.
#pragma once

#include <algorithm>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

inline bool SeesEveryone(const v1::Token& caller) {
  return caller.role() == v1::ROLE_ADMINISTRATOR || caller.all_teams();
}

inline bool Sees(const v1::Token& caller, const v1::Resident& resident) {
  if (caller.role() == v1::ROLE_DEVICE) return caller.resident() == resident.id();
  return SeesEveryone(caller) ||
         std::ranges::find(caller.teams(), resident.team()) != caller.teams().end();
}

}  // namespace hearth::server
