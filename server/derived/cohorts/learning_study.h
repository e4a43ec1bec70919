// The learning-size study, for one resident or over the fleet.
#pragma once

#include <string_view>
#include <vector>

#include "hearth/v1/cohort.pb.h"
#include "server/derived/cohorts/profiles.h"

namespace hearth::server {

// Studies up to 50 of `homes`, preferring those with the most observed days.
absl::StatusOr<v1::LearningStudy> RunLearningStudy(const Profiles& profiles,
                                                   DaySummaries& summaries,
                                                   const std::vector<HomePtr>& homes,
                                                   std::string_view date);

}  // namespace hearth::server
