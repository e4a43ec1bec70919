// The daily measures before a date, against after it.
#pragma once

#include "hearth/v1/history.pb.h"
#include "home/days/history.h"

namespace hearth::server {

// Compares the history's days before `date` with those after it.
std::vector<v1::MeasureEffect> CompareAround(const History& history, absl::CivilDay date);

}  // namespace hearth::server
