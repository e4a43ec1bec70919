// From a shift in a series to a finding in a carer's words and plain figures.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "alerting/behaviour/series.h"
#include "alerting/episodes/finding.h"

namespace hearth::alerting {

enum class Pace { kSudden, kSlow };

// Days of a series that stand out from its reference days.
struct Shift {
  const Series* series = nullptr;
  std::span<const Point> reference;
  std::span<const Point> recent;
  // A multiple of the threshold.
  double strength = 0;
  Pace pace = Pace::kSudden;
  // The one weekday that `reference` and `recent` are read on.
  std::optional<absl::Weekday> weekday;
};

inline constexpr std::string_view kSlowDeclineKind = "SLOW_DECLINE";

// Empty unless the plain measure bears the shift out, by enough to be worth a call.
// Evidence.detector is left for the caller.
std::optional<Finding> Describe(const History& history, const Shift& shift);

}  // namespace hearth::alerting
