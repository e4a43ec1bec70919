#include "server/api/calls/asked_room.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "base/status_macros.h"
#include "server/records/text.h"

namespace hearth::server {

std::vector<std::string> RoomsOfHome(const Home& home) {
  std::set<std::string> rooms;
  for (const v1::Sensor& sensor : home.resident.sensors()) {
    if (!sensor.room().empty()) rooms.insert(sensor.room());
  }
  return {rooms.begin(), rooms.end()};
}

absl::StatusOr<std::string> RoomAskedFor(const Home& home, std::string_view asked) {
  RETURN_IF_ERROR(CheckLine("the room", asked));
  const std::vector<std::string> rooms = RoomsOfHome(home);
  std::string wanted(asked);
  if (wanted.empty() || std::ranges::binary_search(rooms, wanted)) return wanted;
  for (const std::string& room : rooms) {
    if (absl::EqualsIgnoreCase(room, wanted)) return room;
  }
  return absl::NotFoundError(fmt::format("this home has no room \"{}\"; it has {}{}", asked,
                                         rooms.empty() ? "none" : "", fmt::join(rooms, ", ")));
}

}  // namespace hearth::server
