#include "alerting/watch/night_errand.h"

#include <algorithm>

#include "home/interpreter/local_clock.h"

namespace hearth::alerting {
namespace {

// Someone who left before the night is not late until 01:00.
constexpr double kHoursOutFromEvening = 2;
constexpr double kHoursOutAtNight = 0.5;
// Movement just after the door is usually someone who has locked up.
constexpr double kHoursPerhapsOut = 1.5;
constexpr double kPlainHoursOutOfBed = 1;
constexpr double kMarginOverHabit = 1.2;

}  // namespace

std::optional<NightWait> NightWaitOf(const Pause& pause, double clock, NightErrand errand) {
  const bool in_night = kHoursOfNight.Hold(clock);
  if (errand == NightErrand::kOutInEvening && !in_night && pause.whence == Whence::kOut) {
    return NightWait{errand, kNightStartHour - HourOfDay(clock), kHoursOutFromEvening};
  }
  if (errand == NightErrand::kOutAtNight && in_night && pause.MayBeOut()) {
    return NightWait{errand, 0, pause.whence == Whence::kOut ? kHoursOutAtNight : kHoursPerhapsOut};
  }
  if (errand == NightErrand::kOutOfBed && pause.out_of_bed) {
    return NightWait{errand, 0, kPlainHoursOutOfBed};
  }
  return std::nullopt;
}

std::optional<NightWait> WaitWhenOut(const Pause& pause, double clock, const NightHabits& habits) {
  std::optional<NightWait> wait = NightWaitOf(
      pause, clock,
      kHoursOfNight.Hold(clock) ? NightErrand::kOutAtNight : NightErrand::kOutInEvening);
  if (!wait) return wait;
  // Someone who goes out at any hour of the night may as well set out just before it.
  for (const NightErrand errand : {wait->errand, NightErrand::kOutAtNight}) {
    wait->hours = HoursAllowed(habits[static_cast<int>(errand)], wait->hours);
  }
  return wait;
}

double HoursOutOfBed(const NightHabits& habits) {
  return HoursAllowed(habits[static_cast<int>(NightErrand::kOutOfBed)], kPlainHoursOutOfBed);
}

double HoursAllowed(const NightHabit& habit, double plain_hours) {
  return std::max(plain_hours, kMarginOverHabit * habit.usual_hours);
}

}  // namespace hearth::alerting
