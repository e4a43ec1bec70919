// How much of an assessed period could be seen, and what else a reader must know to trust the rest.
#pragma once

#include "alerting/assessment/period.h"

namespace hearth::alerting {

// `asked_days` is more than the period has if the home's events begin within them.
v1::AssessmentTopic CoverageTopic(const AssessedPeriod& period, int asked_days);

}  // namespace hearth::alerting
