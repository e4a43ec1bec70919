// The service's own figures of one month. figures.proto says what each counts.
#pragma once

#include <span>

#include "hearth/v1/figures.pb.h"
#include "server/derived/home_sight.h"
#include "server/records/alert_filter.h"

namespace hearth::server {

// `homes` are in the order of their ids. `in_scope` passes the month's alerts: theirs, and those
// about the fleet that are to count.
absl::StatusOr<v1::GetFiguresResponse> FiguresOf(absl::CivilMonth month, absl::Time now,
                                                 std::span<const HomePtr> homes,
                                                 const AlertBook& alerts,
                                                 const AlertFilter& in_scope, HomeSight& sight);

}  // namespace hearth::server
