// Times of day on a local clock.
#pragma once

#include "absl/time/time.h"

namespace hearth {

// The first time from `time` on at which local clocks show `clock`, or jump past it.
inline absl::Time NextOnTheClock(absl::Duration clock, absl::Time time, absl::TimeZone zone) {
  for (absl::CivilDay day = absl::ToCivilDay(time, zone);; ++day) {
    const absl::Time next =
        absl::FromCivil(absl::CivilSecond(day) + absl::ToInt64Seconds(clock), zone);
    if (next >= time) return next;
  }
}

}  // namespace hearth
