// The learning-size study, for one resident or over the fleet.
#pragma once

#include "hearth/v1/cohort.pb.h"
#include "server/runtime/backend.h"

namespace hearth::server {

absl::StatusOr<v1::LearningStudy> RunLearningStudy(const Backend& backend,
                                                   const v1::GetLearningStudyRequest& request);

}  // namespace hearth::server
