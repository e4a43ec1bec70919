// Daily measures: one number a day that a carer can picture.
#pragma once

#include <string>
#include <vector>

#include "home/days/history.h"

namespace hearth {

struct Measure {
  std::string id;     // "night_bathroom_visits"
  std::string label;  // "Bathroom visits at night"
  std::string unit;   // As in Evidence.unit.
  // One per History::days. NaN where the day, or the part that the measure needs, was unobserved.
  std::vector<double> values;
};

// Night bathroom visits, night activity, rising time, bed time, kitchen use, time out and overall
// activity, less those for which the home has no sensor.
// A night belongs to the date on which it ends, and a bed time after midnight is over 24. Minutes
// of activity are ten for each slot with an activation.
std::vector<Measure> DailyMeasures(const History& history);

// Activations per hour at home by day. It sees a resident who is about as often as before, and
// moves less each time. It depends on the sensors, so it compares with the same home only.
Measure Movement(const History& history);

struct TwoDays {
  SlotMask day_before;
  SlotMask day;
};

// The minutes of `slots` from one local hour up to another, which wrap for a night. Scaled up for
// what was unobserved, and NaN if that is over a third.
double MinutesBetween(int first_hour, int end_hour, const TwoDays& slots, const TwoDays& observed);

}  // namespace hearth
