// A history, in the shapes that the API gives it.
#pragma once

#include <string>

#include "hearth/v1/history.pb.h"
#include "home/days/history.h"

namespace hearth::server {

// Of the whole of `history`.
v1::Baseline DescribeBaseline(const History& history);

// `room` is one of the history's, or empty for the whole home.
v1::ActivityMap DescribeActivity(const History& history, const std::string& room);

v1::ListSensorHealthResponse DescribeSensors(const History& history);

}  // namespace hearth::server
