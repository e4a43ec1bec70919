// Who is like whom, on a model's Sammon map.
#pragma once

#include "hearth/v1/cohort.pb.h"
#include "server/cohorts/fleet_model.h"

namespace hearth::server {

absl::StatusOr<v1::SimilarityMatrix> SimilarityMatrixOf(
    const FleetModel& model, const v1::GetSimilarityMatrixRequest& request);

absl::StatusOr<v1::ListSimilarResidentsResponse> MostSimilar(
    const FleetModel& model, const v1::ListSimilarResidentsRequest& request);

}  // namespace hearth::server
