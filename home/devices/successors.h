// A sensor that is replaced, renamed or paired again comes back under a new name, often with no
// room. Where the hub gives no hardware id, only the timing can tell, so a person must agree.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/resident.pb.h"

namespace hearth {

struct TimeHeard {
  absl::Time first;
  absl::Time last;
  int events = 0;
};

// For each of the resident's sensors, the place of the one that it may have replaced: one of the
// same sort, which stopped about when it started. `heard` has an entry for each sensor.
std::vector<std::optional<int>> LikelyPredecessors(const v1::Resident& resident,
                                                   std::span<const TimeHeard> heard);

}  // namespace hearth
