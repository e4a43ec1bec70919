// What Hearth offers to remember when people say that a silence was expected.
#pragma once

#include "hearth/v1/alert.pb.h"
#include "home/devices/home.h"

namespace hearth::alerting {

// Fills in Alert.suggested_habit, if the alert is one that has it.
void OfferHabit(const Home& home, absl::Time now, v1::Alert& alert);

}  // namespace hearth::alerting
