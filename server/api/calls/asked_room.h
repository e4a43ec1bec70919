// The room that a request names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "home/devices/home.h"

namespace hearth::server {

// Every room with a sensor in it, by name.
std::vector<std::string> RoomsOfHome(const Home& home);

// The home's own spelling of a room that is asked for in any letter case. Empty if `asked` is, and
// NOT_FOUND if the home has no such room.
absl::StatusOr<std::string> RoomAskedFor(const Home& home, std::string_view asked);

}  // namespace hearth::server
