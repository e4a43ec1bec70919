// Who is like whom, on a model's Sammon map. `visible` indexes the members who may be chosen.
#pragma once

#include <span>

#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/fleet_model.h"

namespace hearth::server {

absl::StatusOr<v1::SimilarityMatrix> SimilarityMatrixOf(
    const FleetModel& model, std::span<const size_t> visible,
    const v1::GetSimilarityMatrixRequest& request);

absl::StatusOr<v1::ListSimilarResidentsResponse> MostSimilar(
    const FleetModel& model, std::span<const size_t> visible,
    const v1::ListSimilarResidentsRequest& request);

}  // namespace hearth::server
