// One of the five cohort models, as a pure function of the fleet's profiles.
#pragma once

#include <string_view>
#include <vector>

#include "analytics/cohorts/features.h"
#include "analytics/cohorts/sammon.h"
#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/profiles.h"

namespace hearth::server {

struct FleetModel {
  v1::CohortModel summary;
  // By resident id. All are empty for a model that is unavailable.
  std::vector<v1::CohortMember> members;
  // Indices into the summary's cohorts, by k-means and by the SOM.
  std::vector<int> labels;
  std::vector<int> som_labels;
  analytics::SammonMap map;
  // The rest of the fleet, by id.
  std::vector<v1::LeftOutResident> left_out;

  // The index in `members`, or FAILED_PRECONDITION.
  absl::StatusOr<size_t> Find(std::string_view resident) const;
};

// In the order of analytics::kModelScopes. `k` is chosen for each if it is 0.
std::vector<FleetModel> BuildFleetModels(const FleetProfiles& fleet, int k);

}  // namespace hearth::server
