// A history as the cohort models read it.
#pragma once

#include <vector>

#include "analytics/cohorts/features.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Busyness is scaled up from the observed part of a period, which keeps a carer's call out of it.
// Under half is too little, and gives no reading. `day` and `room` index the history's lists.
analytics::Reading ReadingOf(const History& history, size_t day, size_t room, int time_of_day);

// The observed days from `first` on that have any reading.
std::vector<analytics::DayReadings> ObservedDays(const History& history,
                                                 absl::CivilDay first = absl::CivilDay::min());

// One for each of the newest `count` days, oldest first, with only the night filled in. Last night
// is among them, although its day has only begun.
std::vector<analytics::DayReadings> NewestNights(const History& history, size_t count);

bool HasReading(const analytics::DayReadings& day);

}  // namespace hearth::alerting
