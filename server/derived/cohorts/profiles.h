// What the cohort models read of each resident: a small profile, which follows from their events.
#pragma once

#include <string_view>
#include <vector>

#include "hearth/v1/cohort.pb.h"
#include "server/derived/kept_results.h"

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

// Thread-safe.
class Profiles {
 public:
  Profiles(const Clock& clock, const EventLog& events, DaySummaries& summaries,
           KeptResults& results)
      : clock_(clock), events_(events), summaries_(summaries), results_(results) {}

  // An empty date means the latest with an event in any of `homes`, or the latest that is over if
  // that is earlier.
  absl::StatusOr<FleetProfiles> Load(std::vector<HomePtr> homes, std::string_view date) const;

 private:
  absl::StatusOr<absl::CivilDay> DateFor(const std::vector<HomePtr>& homes,
                                         std::string_view date) const;

  const Clock& clock_;
  const EventLog& events_;
  DaySummaries& summaries_;
  KeptResults& results_;
};

}  // namespace hearth::server
