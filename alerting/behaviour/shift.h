// How far some days of a series lie above its reference days.
#pragma once

#include <span>

#include "alerting/behaviour/series.h"

namespace hearth::alerting {

// What is usual for a series. One odd day, such as a family visit, moves it little.
struct Reference {
  double level = 0;
  double spread = 1;
  // Between one day and the next, 0 or more.
  double correlation = 0;
  int days = 0;
};

// `points` must not be empty.
Reference FitReference(std::span<const Point> points, const Rule& rule);

double MeanScore(std::span<const Point> points);

// The mean of `points` above the reference, in spreads, with each day clipped to `clip` of them.
double ShiftOf(std::span<const Point> points, const Reference& reference, double clip);

// The standard error of the shift of `days` days in a row, when nothing has changed.
double ErrorOfShift(int days, const Reference& reference);

}  // namespace hearth::alerting
