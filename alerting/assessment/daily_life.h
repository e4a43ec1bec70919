// What an assessment says of a resident's own days.
#pragma once

#include <vector>

#include "alerting/assessment/period.h"

namespace hearth::alerting {

// The typical day, sleep, meals, the bathroom, outings and company.
std::vector<v1::AssessmentTopic> DailyLifeTopics(const AssessedPeriod& period);

}  // namespace hearth::alerting
