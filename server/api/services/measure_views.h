// Daily measures, with what is usual for each, as the API gives them.
#pragma once

#include <span>

#include "hearth/v1/alert.pb.h"
#include "hearth/v1/history.pb.h"
#include "home/days/history.h"

namespace hearth::server {

// The newest `days`. `episodes` are the alerts that lasted on any of them, oldest first.
v1::ListDailyMeasuresResponse DescribeMeasures(const History& history, int days,
                                               std::span<const v1::Alert> episodes);

}  // namespace hearth::server
