// Who is told of an entry in an alert's history, and when. Stateless: the config and the case
// decide everything, so the same question has the same answer after a restart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "alerting/routing/case.h"

namespace hearth::alerting {

// The messages' ids depend only on the alert, the entry and the recipient.
std::vector<v1::OutboxMessage> PlanMessages(const DeliveryConfig& config, const Case& about,
                                            int entry);

// An id that depends on `identity` alone, and shows nothing of it.
std::string MessageId(std::string_view identity);

}  // namespace hearth::alerting
