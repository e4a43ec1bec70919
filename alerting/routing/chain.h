// Takes an urgent alert from one person to the next, round after round, until someone answers it.
// Stateless: the messages so far say where the chain has got to, also after a restart.
//
// Each step goes to the first rung of the ladder, as that stands then, with someone who has not
// been tried in this round. So a change of shift puts the newcomer next. Each round after the first
// reminds the carers on the alert's routes too.
#pragma once

#include <span>
#include <vector>

#include "alerting/routing/case.h"

namespace hearth::alerting {

// The messages of the step that is due at `now`, if any. The alert is urgent, and `sent` are all of
// its messages so far.
std::vector<v1::OutboxMessage> PlanStep(const DeliveryConfig& config, Case about,
                                        std::span<const v1::OutboxMessage> sent, absl::Time now);

}  // namespace hearth::alerting
