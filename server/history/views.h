// A history, in the shapes that the API gives it.
#pragma once

#include <string>

#include "alerting/history/history.h"
#include "hearth/v1/history.pb.h"

namespace hearth::server {

// Of the whole of `history`.
v1::Baseline DescribeBaseline(const alerting::History& history);

// The newest `days`. What is usual comes from the newest 12 weeks.
v1::ListDailyMeasuresResponse DescribeMeasures(const alerting::History& history, int days);

// `room` is one of the history's, or empty for the whole home.
v1::ActivityMap DescribeActivity(const alerting::History& history, const std::string& room);

v1::ListSensorHealthResponse DescribeSensors(const alerting::History& history);

}  // namespace hearth::server
