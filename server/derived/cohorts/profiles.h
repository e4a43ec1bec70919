// What the cohort models read of each resident: a small profile, which follows from their events.
#pragma once

#include <optional>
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
  // that is earlier. If too few homes for cohorts have a profile then, and enough had one at the
  // end of an earlier history, it means that end.
  absl::StatusOr<FleetProfiles> Load(std::vector<HomePtr> homes, std::string_view date) const;

 private:
  absl::StatusOr<FleetProfiles> LoadAsOf(std::vector<HomePtr> homes, absl::CivilDay date) const;
  absl::StatusOr<absl::CivilDay> LatestDate(const std::vector<HomePtr>& homes) const;
  // The latest date up to `last` on or after which enough homes for cohorts were heard from.
  absl::StatusOr<std::optional<absl::CivilDay>> EndOfHistory(const std::vector<HomePtr>& homes,
                                                             absl::CivilDay last) const;

  const Clock& clock_;
  const EventLog& events_;
  DaySummaries& summaries_;
  KeptResults& results_;
};

}  // namespace hearth::server
