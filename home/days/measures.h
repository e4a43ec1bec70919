// Daily measures: one number a day that a carer can picture.
#pragma once

#include <string>
#include <vector>

#include "home/days/history.h"
#include "home/days/scope.h"

namespace hearth {

struct Measure {
  std::string id;     // "night_bathroom_visits"
  std::string label;  // "Bathroom visits at night"
  std::string unit;   // As in Evidence.unit.
  Scope scope;
  // One per History::days. NaN where over a third of the hours that it needs were unobserved, and
  // scaled up where fewer were.
  std::vector<double> values;
};

Measure MeasureOf(const History& history, const Scope& scope);

// Sleep, meals, the bathroom, outings, company and activity, less what the home has no sensor for.
std::vector<Measure> DailyMeasures(const History& history);
// The same with those too, which then have no values. The list is the same for every history.
std::vector<Measure> EveryDailyMeasure(const History& history);

}  // namespace hearth
