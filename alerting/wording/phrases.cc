#include "alerting/wording/phrases.h"

#include <fmt/format.h>

#include <cmath>

#include "absl/strings/match.h"
#include "base/amounts.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

constexpr std::string_view kBeforeLength = " for ";
constexpr std::string_view kAfterLength = ", since ";

}  // namespace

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

std::string SayLasting(std::string_view what, const Home& home, absl::Time since, absl::Time now) {
  return fmt::format("{}{}{}{}{}.", what, kBeforeLength, SayLength(now - since), kAfterLength,
                     SayTime(home, since));
}

void BringUpToDate(absl::Time now, v1::Alert& alert) {
  if (!alert.has_since() || alert.has_ended_at() || now <= FromProto(alert.since())) return;
  std::string& summary = *alert.mutable_latest_summary();
  const size_t end = summary.find(kAfterLength);
  const size_t before = summary.rfind(kBeforeLength, end);
  if (end == std::string::npos || before == std::string::npos) return;
  const size_t start = before + kBeforeLength.size();
  summary.replace(start, end - start, SayLength(now - FromProto(alert.since())));
}

std::string SaySensor(const v1::Sensor& sensor) {
  if (absl::StrContains(sensor.name(), sensor.room())) return fmt::format("\"{}\"", sensor.name());
  return fmt::format("\"{}\" ({})", sensor.name(), sensor.room());
}

}  // namespace hearth::alerting
