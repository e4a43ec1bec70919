#include "alerting/behaviour/routines/routine_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "base/amounts.h"

namespace hearth::alerting {
namespace {

// Longer windows are given by their ends, and not as "around" their middle.
constexpr int kLongestAroundMinutes = 240;
// "On 2 days in 10" is easier to picture than a rate, but only tells when that share has changed.
constexpr double kTellingShareOfDays = 0.4;

size_t DaysWithAny(const std::vector<int>& counts) {
  return counts.size() - std::ranges::count(counts, 0);
}

double ShareOfDays(const std::vector<int>& counts) {
  return static_cast<double>(DaysWithAny(counts)) / static_cast<double>(counts.size());
}

bool ShareOfDaysTells(const analytics::CountShift& shift) {
  return std::abs(ShareOfDays(shift.recent) - ShareOfDays(shift.baseline)) >= kTellingShareOfDays;
}

std::string UsualShare(double share) {
  const int tenths = static_cast<int>(std::lround(10 * share));
  if (tenths == 0) return "hardly ever";
  if (tenths == 10) return "every day";
  return FormatCount(tenths, "day") + " in 10";
}

}  // namespace

std::string KindWords(const RoomHistory& history, const analytics::ClusterKind& kind) {
  std::string words = "In the " + absl::AsciiStrToLower(history.name);
  if (kind.sensor) words += fmt::format(" with \"{}\" in use", history.sensors[*kind.sensor]);
  if (kind.min_seconds > 0) words += fmt::format(" for {} minutes or more", kind.min_seconds / 60);
  if (std::isfinite(kind.below_seconds)) {
    words += fmt::format(" for under {} minutes", kind.below_seconds / 60);
  }
  if (kind.minutes <= kLongestAroundMinutes) {
    words += " around " + FormatClock(kind.first_minute + kind.minutes / 2);
  } else if (kind.minutes < analytics::kMinutesPerDay) {
    words += fmt::format(" between {} and {}", FormatClock(kind.first_minute),
                         FormatClock(kind.first_minute + kind.minutes));
  }
  return words;
}

std::string ChangeSentence(const RoomHistory& history, const analytics::KindChange& change,
                           int days_spanned) {
  const analytics::CountShift& shift = change.shift;
  const std::string lately =
      fmt::format("the last {} {}days", shift.recent.size(),
                  std::ssize(shift.recent) < days_spanned ? "observed " : "");
  const std::string kind = KindWords(history, change.kind);
  if (!ShareOfDaysTells(shift)) {
    return fmt::format("{} {:.1f} times a day over {}; usually {:.1f}.", kind, shift.recent_mean,
                       lately, shift.baseline_mean);
  }
  const size_t days = DaysWithAny(shift.recent);
  return fmt::format("{} on {} of {}; usually {}.", kind, days == 0 ? "none" : std::to_string(days),
                     lately, UsualShare(ShareOfDays(shift.baseline)));
}

std::string BlobLabel(const analytics::ClusterPortrait& portrait) {
  const double exact = portrait.seconds / 60;
  const double grain = exact < 15 ? 1 : 5;
  const double minutes = grain * std::round(exact / grain);
  const analytics::ClusterKind& kind = portrait.kind;
  const auto half_hour = [](int minute) { return FormatClock((minute + 15) / 30 * 30); };
  std::string when = "around " + half_hour(portrait.start_minute);
  if (kind.minutes > analytics::kMinutesPerDay * 3 / 4) {
    when = "at any time";
  } else if (kind.minutes > kLongestAroundMinutes) {
    when = fmt::format("between {} and {}", half_hour(kind.first_minute),
                       half_hour(kind.first_minute + kind.minutes));
  }
  return fmt::format("About {} {}", FormatCount(std::lround(minutes), "minute"), when);
}

std::string ShiftSentence(const analytics::CountShift& shift) {
  if (!ShareOfDaysTells(shift)) {
    return fmt::format("{:.1f} times a day; before, {:.1f}.", shift.recent_mean,
                       shift.baseline_mean);
  }
  return fmt::format("On {} of {} days; before, on {} of {}.", DaysWithAny(shift.recent),
                     shift.recent.size(), DaysWithAny(shift.baseline), shift.baseline.size());
}

}  // namespace hearth::alerting
