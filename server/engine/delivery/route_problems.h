// Where the config's routes, the residents and the staff do not fit each other.
#pragma once

#include "alerting/people/staffing.h"
#include "hearth/v1/delivery.pb.h"
#include "server/engine/delivery/family_ties.h"

namespace hearth::server {

// Adds the counts and the sentences to `health`, which has its unrouted alerts already.
void AddRouteProblems(const alerting::DeliveryConfig& config, const Residents& residents,
                      const alerting::Staffing& staffing, absl::Time now, const FamilyTies& ties,
                      v1::DeliveryHealth& health);

}  // namespace hearth::server
