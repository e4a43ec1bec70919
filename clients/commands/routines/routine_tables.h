// Temporal clusters, profiles and maps, for people at a terminal.
#pragma once

#include "absl/status/status.h"
#include "hearth/v1/routine.pb.h"

namespace hearth::clients {

absl::Status PrintTemporalClusters(const v1::ListTemporalClustersResponse& response);
void PrintRoutineProfile(const v1::RoutineProfile& profile);
void PrintRoutineMap(const v1::RoutineMap& map);

}  // namespace hearth::clients
