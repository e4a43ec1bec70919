#include "alerting/wording/phrases.h"

#include <fmt/format.h>

#include <cmath>

#include "absl/strings/match.h"
#include "base/amounts.h"

namespace hearth::alerting {

std::string SayTime(const Home& home, absl::Time time) {
  return fmt::format("{} {} {}", absl::FormatTime("%H:%M on %a", time, home.zone),
                     home.DateOf(time).day(), absl::FormatTime("%b", time, home.zone));
}

std::string SayClock(double hours) { return FormatAmount(hours, "clock"); }

std::string SayLength(absl::Duration length) {
  const int64_t minutes = std::lround(absl::ToDoubleMinutes(length));
  if (length < absl::Hours(2)) return FormatCount(minutes, "minute");
  if (length >= absl::Hours(72)) return fmt::format("{} days", minutes / (24 * 60));
  if (length >= absl::Hours(10) || minutes % 60 == 0) return fmt::format("{} hours", minutes / 60);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string SaySensor(const v1::Sensor& sensor) {
  if (absl::StrContains(sensor.name(), sensor.room())) return fmt::format("\"{}\"", sensor.name());
  return fmt::format("\"{}\" ({})", sensor.name(), sensor.room());
}

}  // namespace hearth::alerting
