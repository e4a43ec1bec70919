// Tells the care team that a relative has told of a visit or a trip, which waits for them.
#pragma once

#include <memory>
#include <vector>

#include "alerting/people/staffing.h"
#include "alerting/routing/config.h"
#include "hearth/v1/family.pb.h"
#include "hearth/v1/outbox.pb.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// To the staff who would hear first of an urgent alert, and the carers whom routes would tell of a
// safety warning. It can wait, so nobody is rung, and only someone on duty is texted. A relative's
// letters of one hour have the same keys, so that only the first is sent.
std::vector<v1::Letter> LettersAboutPlan(const DeliveryConfig& config, const Staffing& staffing,
                                         const std::shared_ptr<const Home>& home,
                                         const v1::Plan& plan, absl::Time now);

}  // namespace hearth::alerting
