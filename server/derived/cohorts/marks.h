// What sets each cohort apart, in a carer's words and plain units.
#pragma once

#include <span>

#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::server {

// Adds the cohorts to `summary`. `labels` has the cohort of each row of `features`.
void DescribeCohorts(const alerting::NamedCohorts& cohorts, const analytics::ModelScope& scope,
                     const analytics::Matrix& features, std::span<const int> labels,
                     v1::CohortModel& summary);

}  // namespace hearth::server
