// What an assessment says of the care calls, against their plan.
#pragma once

#include "alerting/assessment/period.h"
#include "hearth/v1/care_plan.pb.h"

namespace hearth::alerting {

// `calls` are those of the period.
v1::AssessmentTopic CareCallsTopic(const AssessedPeriod& period,
                                   const v1::ListCareCallsResponse& calls);

}  // namespace hearth::alerting
