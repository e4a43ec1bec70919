#include "alerting/wording/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/amounts.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

constexpr std::string_view kBeforeLength = " for ";
constexpr std::string_view kAfterLength = ", since ";

// For a condition that is no silence, such as a hub that is offline. The evidence of its latest
// sentence holds the hours that the sentence gave. Without any, they count from the alert.
void BringConditionUpToDate(absl::Time now, v1::Alert& alert) {
  const auto told =
      std::find_if(alert.history().rbegin(), alert.history().rend(), [](const auto& entry) {
        return entry.kind() == v1::ALERT_ENTRY_KIND_RAISED ||
               entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED;
      });
  if (told == alert.history().rend()) return;
  const auto& evidence =
      told->kind() == v1::ALERT_ENTRY_KIND_RAISED ? alert.evidence() : told->evidence();
  const absl::Duration length = evidence.empty()
                                    ? FromProto(told->time()) - FromProto(alert.raised_at())
                                    : absl::Seconds(std::round(3600 * evidence[0].recent()));
  const absl::Duration later = alert.has_ended_at()
                                   ? absl::ZeroDuration()
                                   : std::max(now - FromProto(told->time()), absl::ZeroDuration());
  // What follows tells a length that grows from one that does not, such as a clock's error.
  for (const std::string_view after :
       {kAfterLength, std::string_view(": "), std::string_view(" after ")}) {
    const auto say = [&](absl::Duration time) {
      return fmt::format(" {}{}", SayLength(time), after);
    };
    const size_t start = told->text().find(say(length));
    if (start == std::string::npos) continue;
    alert.set_latest_summary(
        std::string(told->text()).replace(start, say(length).size(), say(length + later)));
    return;
  }
}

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
  if (alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR) return;
  if (!alert.has_since()) return BringConditionUpToDate(now, alert);
  if (alert.has_ended_at() || now <= FromProto(alert.since())) return;
  std::string& summary = *alert.mutable_latest_summary();
  const size_t end = summary.find(kAfterLength);
  const size_t before = summary.rfind(kBeforeLength, end);
  if (end == std::string::npos || before == std::string::npos) return;
  const size_t start = before + kBeforeLength.size();
  summary.replace(start, end - start, SayLength(now - FromProto(alert.since())));
}

std::string FirstSentence(const std::string& summary) {
  bool is_quoted = false;
  int spaces = 0;
  for (size_t at = 0; at + 2 < summary.size(); ++at) {
    if (summary[at] == '"') is_quoted = !is_quoted;
    if (summary[at] == ' ') ++spaces;
    // Two words, as in "Markedly worse.", only introduce the sentence that follows.
    if (!is_quoted && spaces > 1 && summary.compare(at, 2, ". ") == 0 &&
        absl::ascii_isupper(summary[at + 2])) {
      return summary.substr(0, at + 1);
    }
  }
  return summary;
}

std::string ShownName(const v1::Resident& resident) {
  return resident.display_name().empty() ? resident.id() : resident.display_name();
}

std::string SaySensor(const v1::Sensor& sensor) {
  if (absl::StrContains(sensor.name(), sensor.room())) return fmt::format("\"{}\"", sensor.name());
  return fmt::format("\"{}\" ({})", sensor.name(), sensor.room());
}

}  // namespace hearth::alerting
