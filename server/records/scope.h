// Whose records a caller may see. The API refuses a request that names anyone else; a handler that
// chooses residents itself, for a list or a view of the fleet, must ask here.
#pragma once

#include <algorithm>
#include <string>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

inline bool SeesEveryone(const v1::Token& caller) {
  return caller.role() == v1::ROLE_ADMINISTRATOR || caller.all_teams();
}

inline bool SeesTeam(const v1::Token& caller, const std::string& team) {
  return SeesEveryone(caller) || std::ranges::find(caller.teams(), team) != caller.teams().end();
}

inline bool Sees(const v1::Token& caller, const v1::Resident& resident) {
  if (!caller.resident().empty()) return caller.resident() == resident.id();
  return SeesTeam(caller, resident.team());
}

}  // namespace hearth::server
