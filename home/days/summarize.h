// From a day's events to its summary.
#pragma once

#include <span>

#include "hearth/v1/day.pb.h"
#include "home/devices/home.h"

namespace hearth {

// A summary reads events from this long before its day starts, until Home::MorningOf the next day.
// That takes in its night, and activity across either midnight.
inline constexpr absl::Duration kSummaryLead = absl::Hours(6);

// `events` are in time order. They may stop early, for a day that is not over.
v1::DaySummary Summarize(const Home& home, absl::CivilDay date, std::span<const Event> events);

}  // namespace hearth
