// Scores finished models against the groups that carers supply (Fiorini et al., section 4.6).
#pragma once

#include <span>

#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/fleet_model.h"

namespace hearth::server {

// INVALID_ARGUMENT or NOT_FOUND for groups that cannot be scored.
absl::Status CheckGroups(const v1::CompareCohortsWithGroupsRequest& request,
                         const Residents& residents);

absl::StatusOr<v1::CompareCohortsWithGroupsResponse> CompareWithGroups(
    std::span<const FleetModel> models, const v1::CompareCohortsWithGroupsRequest& request);

}  // namespace hearth::server
