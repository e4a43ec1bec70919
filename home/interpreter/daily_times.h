// The times of day of a care call or an expectation.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/times.h"
#include "home/devices/home.h"

namespace hearth {

struct DailyTimes {
  absl::Duration start;  // Since midnight.
  absl::Duration length;
};

// An end that is not after the start is on the next day. Nothing comes back for what is no time.
inline std::optional<DailyTimes> ReadDailyTimes(std::string_view start, std::string_view end) {
  const absl::StatusOr<absl::Duration> from = ParseClockTime(start);
  const absl::StatusOr<absl::Duration> to = ParseClockTime(end);
  if (!from.ok() || !to.ok()) return std::nullopt;
  return DailyTimes{*from, *to - *from + absl::Hours(*to <= *from ? 24 : 0)};
}

// "08:05", on the home's clock.
inline std::string ClockAt(const Home& home, absl::Time time) {
  return absl::FormatTime("%H:%M", time, home.zone);
}

}  // namespace hearth
