// The record of a home's care calls, against the plan.
#pragma once

#include <vector>

#include "hearth/v1/care_plan.pb.h"
#include "home/days/history.h"
#include "home/interpreter/plan_state.h"

namespace hearth::alerting {

// A call is short below this share of what is planned, or usual.
inline constexpr double kShareOfShortCall = 2.0 / 3;

// The last word on each call that the history knows of, oldest first.
std::vector<Occurrence> CallsOf(const History& history);

// Those that are planned for the dates from `first` to `last`, or else for the history's days.
v1::ListCareCallsResponse ListCalls(const History& history, absl::CivilDay first,
                                    absl::CivilDay last);
v1::ListCareCallsResponse ListCalls(const History& history);

}  // namespace hearth::alerting
