#include "alerting/safety/sensitivity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "alerting/watch/past_pauses.h"
#include "alerting/wording/phrases.h"
#include "base/amounts.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {
namespace {

constexpr std::array kSensitivities = {v1::SENSITIVITY_LOW, v1::SENSITIVITY_NORMAL,
                                       v1::SENSITIVITY_HIGH};
constexpr absl::Duration kLatelyMoved = absl::Hours(14 * 24);

absl::Duration LimitOf(const PastPause& past, const Habits& habits, Proof proof,
                       v1::Sensitivity sensitivity) {
  Pause pause = past.pause;
  // Most who stir after a walk to the bathroom have left it unseen, and Silence allows for that.
  if (proof == Proof::kWalk && pause.whence == Whence::kBathroom) pause.whence = Whence::kElsewhere;
  absl::Duration limit = habits.Limit(proof, pause, past.clock, sensitivity);
  if (const auto wait = WaitWhenOut(past.pause, past.clock, habits.nights);
      wait && proof == Proof::kMovement) {
    limit = std::min(limit, absl::Hours(wait->hours_until_night + wait->hours));
  }
  return limit;
}

bool WouldAlert(const Home& home, const PastPause& past, const Habits& habits, Proof proof,
                v1::Sensitivity sensitivity) {
  if (proof == Proof::kWalk && !habits.sees_walks) return false;
  const absl::Time start = past.pause.start;
  const absl::Time due = std::min(
      start + kLongestNight,
      std::max(start + LimitOf(past, habits, proof, sensitivity), ExcusedUntil(home, start)));
  return due < past.end() && !AbsenceAt(home.resident, due);
}

std::optional<absl::Duration> MedianDelay(std::span<const PastPause> silences, const Habits& habits,
                                          v1::Sensitivity sensitivity, bool by_day) {
  std::vector<absl::Duration> delays;
  for (const PastPause& past : silences) {
    if (silences.back().end() - past.end() > kLatelyMoved || FollowsDoor(past.pause) ||
        kDayShift.Hold(past.clock) != by_day) {
      continue;
    }
    delays.insert(delays.end(), past.count, LimitOf(past, habits, Proof::kMovement, sensitivity));
  }
  if (delays.empty()) return std::nullopt;
  const auto middle = delays.begin() + std::ssize(delays) / 2;
  std::ranges::nth_element(delays, middle);
  return *middle;
}

std::string SayDelay(absl::Duration delay) {
  return fmt::format("about {:g} hours", std::round(2 * absl::ToDoubleHours(delay)) / 2);
}

}  // namespace

v1::PreviewSensitivityResponse PreviewSensitivity(const History& history,
                                                  std::span<const double> general) {
  const Home& home = *history.home;
  const std::span<const Day> days = history.days;
  const PastPauses pauses = PausesOf(home, days);
  v1::PreviewSensitivityResponse response;
  if (pauses.silences.empty()) return response;

  // One alert stands until the next walk, so each is known by that walk's place in the list.
  std::array<std::set<std::ptrdiff_t>, kSensitivities.size()> alerts;
  const size_t first = days.size() - std::min<size_t>(days.size(), kHabitDays);
  for (size_t day = first; day < days.size(); ++day) {
    if (days[day].summary->activations == 0) continue;
    response.set_days(response.days() + 1);
    const Habits habits = LearnHabits(home, days.first(day), general);
    for (const Proof proof : {Proof::kMovement, Proof::kWalk}) {
      for (const PastPause& past : pauses.Of(proof)) {
        if (past.length <= kPauseStep || home.DateOf(past.pause.start) != days[day].date) continue;
        const auto walk =
            std::ranges::upper_bound(pauses.stays, past.pause.start, {}, &PastPause::end);
        for (size_t i = 0; i < kSensitivities.size(); ++i) {
          if (!WouldAlert(home, past, habits, proof, kSensitivities[i])) continue;
          alerts[i].insert(walk - pauses.stays.begin());
        }
      }
    }
  }

  const Habits habits = LearnHabits(home, days, general);
  for (size_t i = 0; i < kSensitivities.size(); ++i) {
    v1::SensitivityEffect& effect = *response.add_effects();
    effect.set_sensitivity(kSensitivities[i]);
    effect.set_alerts(static_cast<int>(alerts[i].size()));
    std::string summary =
        fmt::format("{} in the last {}", FormatCount(effect.alerts(), "urgent alert"),
                    days.size() >= kHabitDays ? fmt::format("{} weeks", kHabitDays / 7)
                                              : FormatCount(std::ssize(days), "day"));
    if (const auto delay = MedianDelay(pauses.silences, habits, kSensitivities[i], true)) {
      *effect.mutable_delay_by_day() = ToProto(*delay);
      summary += "; a collapse by day found in " + SayDelay(*delay);
    }
    if (const auto delay = MedianDelay(pauses.silences, habits, kSensitivities[i], false)) {
      *effect.mutable_delay_at_night() = ToProto(*delay);
      summary += "; one at night in " + SayDelay(*delay);
    }
    effect.set_summary(summary + ".");
  }
  return response;
}

}  // namespace hearth::alerting
