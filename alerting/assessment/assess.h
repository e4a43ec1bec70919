// An assessment: how a resident lived in a few weeks, in sentences, each with its evidence.
#pragma once

#include "alerting/assessment/standing.h"

namespace hearth::alerting {

// All but the conclusions. `lived` has days, which are the last of `asked_days`.
v1::Assessment Assess(const History& lived, int asked_days, const Peers& peers);

}  // namespace hearth::alerting
