// From a shift to a finding, in a carer's words and plain figures.
#pragma once

#include <optional>
#include <vector>

#include "alerting/behaviour/scan.h"
#include "alerting/episodes/evidence.h"
#include "alerting/episodes/finding.h"
#include "home/days/measures.h"

namespace hearth::alerting {

// The observed values from day `first` of the history up to day `end`. Either may lie outside it.
std::vector<DatedValue> DaysBetween(const History& history, const Measure& measure, int first,
                                    int end);

// Moves the shift's first day to when the change most likely began, and gives it the plain measure
// that shows it best. Returns whether any does, by enough to be worth a call.
bool Ground(const History& history, Shift& shift);

// Whether a grounded shift shows about as plainly from `day` on as it does over all of its days.
bool GoesOnFrom(const History& history, const Shift& shift, int day);

// The measure from the shift's first day on, against the 12 weeks up to its baseline's end. Empty
// if either was not observed.
std::optional<v1::Evidence> EvidenceOf(const History& history, const Shift& shift,
                                       const Measure& measure);

// Empty if the plain measure was not observed.
std::optional<Finding> Describe(const History& history, const Shift& shift);

}  // namespace hearth::alerting
