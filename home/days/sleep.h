// When the resident went to bed and got up, and how whole the night between was. Sleep here is
// time in bed by the bed's sensor, or else stillness: neither can tell it from lying awake. Each
// figure is NaN if it was not seen.
#pragma once

#include <cmath>

#include "home/days/history.h"

namespace hearth {

// Hours after the midnight that began `day`, so a bed time after midnight is over 24. It reads the
// next day until 06:00.
double BedTime(const History& history, std::ptrdiff_t day);
double RisingTime(const History& history, std::ptrdiff_t day);

struct Sleep {
  double minutes = NAN;  // From bed time to rising, less the breaks.
  double breaks = NAN;   // The times that they left the bed, or else the bedroom.
};

// Of the night that ends on `day`.
Sleep SleepOf(const History& history, std::ptrdiff_t day);

}  // namespace hearth
