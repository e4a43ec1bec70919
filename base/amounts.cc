#include "base/amounts.h"

#include <fmt/core.h>

#include <cmath>

namespace hearth {

std::string FormatCount(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string FormatClock(int64_t minutes) {
  constexpr int kMinutesPerDay = 1440;
  const int64_t minute = (minutes % kMinutesPerDay + kMinutesPerDay) % kMinutesPerDay;
  return fmt::format("{:02}:{:02}", minute / 60, minute % 60);
}

std::string FormatAmount(double value, std::string_view unit) {
  if (unit == "clock") return FormatClock(std::lround(value * 60));
  const double rounded = std::abs(value) < 10 ? std::round(value * 10) / 10 : std::round(value);
  if (rounded == 1 && unit.ends_with('s')) unit.remove_suffix(1);
  return fmt::format("{} {}", rounded, unit);
}

}  // namespace hearth
