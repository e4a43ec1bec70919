// A day's summary as the API gives it.
#pragma once

#include "hearth/v1/day.pb.h"
#include "home/days/history.h"

namespace hearth {

v1::DaySummary SummaryMessage(const History& history, const Day& day);

}  // namespace hearth
