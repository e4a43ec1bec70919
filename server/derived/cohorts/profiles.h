// What the cohort models read of each resident: a small profile, which follows from their events.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "hearth/v1/cohort.pb.h"
#include "server/app/backend.h"

namespace hearth::server {

// Above this, reading every profile is too slow to do for each request.
inline constexpr size_t kLargeFleet = 1000;

// Without features for a resident who has too few observed days.
v1::BusynessProfile ProfileOf(const History& history, absl::CivilDay date);

struct FleetProfiles {
  absl::CivilDay date;
  std::vector<HomePtr> homes;  // By id.
  std::vector<v1::BusynessProfile> profiles;
};

// An empty date means the latest with an event in any of `homes`, or the latest that is over if
// that is earlier.
absl::StatusOr<FleetProfiles> LoadProfiles(const Backend& backend, std::vector<HomePtr> homes,
                                           std::string_view date);

}  // namespace hearth::server
