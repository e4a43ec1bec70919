// The dates to which a list is narrowed.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {

// Both are included.
struct DateFilter {
  absl::CivilDay first = absl::CivilDay::min();
  absl::CivilDay last = absl::CivilDay::max();

  // Either may be empty, which leaves that end open.
  static absl::StatusOr<DateFilter> Between(std::string_view start, std::string_view end) {
    DateFilter dates;
    if (!start.empty()) {
      ASSIGN_OR_RETURN(dates.first, ParseDate(start));
    }
    if (!end.empty()) {
      ASSIGN_OR_RETURN(dates.last, ParseDate(end));
    }
    if (dates.first > dates.last) {
      return absl::InvalidArgumentError("the start date lies after the end date");
    }
    return dates;
  }

  bool Holds(absl::Time time, absl::TimeZone zone) const {
    const absl::CivilDay date = absl::ToCivilDay(time, zone);
    return first <= date && date <= last;
  }
};

}  // namespace hearth::server
