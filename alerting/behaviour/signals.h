// The signals that the detector watches: how often, how long and when each room and door is used,
// and the whole home's activity, outings, phase and regularity.
#pragma once

#include <span>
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
  bool any_hours = true;
  bool may_fall = true;
  bool may_rise = true;
  analytics::Steadying steadying = analytics::Steadying::kSquareRoot;
  // A smaller change in a day's amount is not worth a call.
  float least_change = 0;
  Hourly amounts;
  Hourly seen;  // The share of each hour that was observed.
  // These may be empty. The amounts are divided by the first, and allow for the second.
  Hourly per = {};
  Hourly context = {};
};

struct Signals {
  int first_day = 0;  // An index into History::days.
  std::vector<Signal> all;
};

// Of the newest `days`. What was not observed is taken to be as usual.
Signals ReadSignals(const History& history, int days);

// One lane for each span, and one day for each morning's evaluation from `first`. A day runs from
// 06:00, so the newest ends with last night.
analytics::DailyLanes SumSpans(const Signal& signal, std::span<const Hours> spans, int first);

}  // namespace hearth::alerting
