// The signals that the detector watches: how often, how long and when each room and door is used,
// and the whole home's activity, outings, phase and regularity.
#pragma once

#include <vector>

#include "analytics/statistics/shifts.h"
#include "home/days/history.h"
#include "home/days/scope.h"

namespace hearth::alerting {

// A value for each hour, from the midnight that starts Signals::first_day.
using Hourly = std::vector<float>;

struct Signal {
  // Of the plain measure that shows what it finds. Its hours are the only span, or those within
  // which any span may lie.
  Scope scope;
  bool may_fall = true;
  bool may_rise = true;
  analytics::Steadying steadying = analytics::Steadying::kSquareRoot;
  // A smaller change in a day's amount is not worth a call.
  float least_change = 0;
  Hourly amounts;
  Hourly per = {};  // What the amounts are divided by, unless it is empty.
};

// Signals that are observed together, such as a room's.
struct SignalGroup {
  Hourly seen;          // The share of each hour that was observed.
  Hourly context = {};  // What the amounts allow for, unless it is empty.
  // If not, the signals share their hours.
  bool any_hours = false;
  std::vector<Signal> signals;
};

struct Signals {
  int first_day = 0;  // An index into History::days.
  std::vector<SignalGroup> groups;
};

// Of the newest `days`. What was not observed is taken to be as usual.
Signals ReadSignals(const History& history, int days);

}  // namespace hearth::alerting
