// The daily measures before a date, against after it.
#pragma once

#include "alerting/history/history.h"
#include "hearth/v1/history.pb.h"

namespace hearth::server {

// Compares the history's days before `date` with those after it.
std::vector<v1::MeasureEffect> CompareAround(const alerting::History& history, absl::CivilDay date);

}  // namespace hearth::server
