#include "alerting/watch/habits.h"

#include <algorithm>
#include <cmath>

#include "alerting/watch/past_pauses.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {
namespace {

// Once or twice may have been an emergency. This often is a habit, if it comes once a week or more.
constexpr int kFewestTimesOfHabit = 3;
constexpr int kDaysOfWeek = 7;

// The newest days of a history.
struct HabitDays {
  HabitDays(const Home& home, std::span<const Day> all)
      : home(home), days(all.last(std::min<size_t>(all.size(), kHabitDays))) {
    for (const Day& day : days) {
      blank.push_back(Day{.observed = WatchedSlots(home, day)}.IsObserved() ? 0 : NAN);
    }
  }

  int size() const { return static_cast<int>(days.size()); }
  absl::CivilDay first() const { return days.empty() ? absl::CivilDay() : days.front().date; }
  bool IsObserved(int day) const { return blank[day] == 0; }
  int CountObserved() const { return static_cast<int>(std::ranges::count(blank, 0)); }
  bool IsHabit(int64_t times) const {
    return times >= kFewestTimesOfHabit && times * kDaysOfWeek >= CountObserved();
  }
  // Counts a pause towards the day on which it ends.
  void KeepLongest(std::vector<float>& longest, const PastPause& past, double hours) const {
    float& kept = longest[home.DateOf(past.end()) - first()];
    if (hours > kept) kept = static_cast<float>(hours);
  }

  const Home& home;
  std::span<const Day> days;
  // Zero for each observed day and NaN for the others, to be made into a DailyFigure.
  std::vector<float> blank;
};

PauseHabits LearnPauses(const HabitDays& days, Proof proof, std::span<const double> general,
                        std::span<const PastPause> pauses, double rising_hour) {
  std::vector<float> by_day = days.blank;
  std::vector<float> overnight = days.blank;
  for (const PastPause& past : pauses) {
    if (!past.IsOrdinary() || past.length < kPauseStep || past.pause.MayBeOut()) continue;
    const double hours = absl::ToDoubleHours(past.length);
    days.KeepLongest(kHoursOfNight.Between(past.clock, past.clock + hours) > 0 ? overnight : by_day,
                     past, hours);
  }
  // A night without a pause was spent elsewhere, or was not seen.
  std::ranges::replace(overnight, 0.0F, NAN);
  return {{proof, general, pauses, rising_hour}, {days.first(), by_day}, {days.first(), overnight}};
}

NightHabit LearnNightHabit(const HabitDays& days, NightErrand errand,
                           std::span<const PastPause> pauses) {
  std::vector<float> longest(days.size());
  for (const PastPause& past : pauses) {
    const std::optional<NightWait> wait = NightWaitOf(past.pause, past.clock, errand);
    if (!wait || !past.IsOrdinary()) continue;
    const double hours = absl::ToDoubleHours(past.length) - wait->hours_until_night;
    if (hours >= wait->hours) days.KeepLongest(longest, past, hours);
  }
  NightHabit habit{.nights = days.size() - static_cast<int>(std::ranges::count(longest, 0)),
                   .longest = {days.first(), longest}};
  bool is_habit = days.IsHabit(habit.nights);
  for (auto week = longest.begin(); longest.end() - week >= kDaysOfWeek; ++week) {
    is_habit |= kDaysOfWeek - std::count(week, week + kDaysOfWeek, 0) >= kFewestTimesOfHabit;
  }
  if (is_habit) {
    // The very longest may have been an emergency.
    std::ranges::nth_element(longest, longest.begin() + 1, std::greater());
    habit.usual_hours = longest[1];
  }
  return habit;
}

// Counts the times without a walk that were longer than any night, although life went on.
bool SeesWalks(const HabitDays& days, std::span<const PastPause> stays) {
  constexpr int kFewestMovements = 6;
  return !days.IsHabit(std::ranges::count_if(stays, [](const PastPause& stay) {
    return stay.was_watched && !stay.IsOrdinary() && stay.movements > kFewestMovements;
  }));
}

// Until a day has been observed, the middle of the day.
SlotMask LearnTimesAbout(const HabitDays& days) {
  if (days.CountObserved() == 0) return HourRange(10, 19);
  SlotMask once;
  SlotMask twice;
  for (const Day& day : days.days) {
    twice |= once & day.whole.active;
    once |= day.whole.active;
  }
  const SlotMask& moving = days.CountObserved() < kDaysOfWeek ? once : twice;
  return moving & moving << 1 & moving >> 1;
}

DailyFigure LearnRising(const HabitDays& days) {
  std::vector<float> rising(days.size(), NAN);
  for (int day = 0; day < days.size(); ++day) {
    const absl::Time rose = days.days[day].summary->rising;
    if (!days.IsObserved(day) || rose == absl::InfinitePast()) continue;
    const int slot = SlotOf(absl::ToCivilSecond(rose, days.home.zone));
    rising[day] = static_cast<float>(slot) / kSlotsPerHour;
  }
  return {days.first(), rising};
}

std::vector<DailyFigure> LearnLongestOn(const HabitDays& days) {
  std::vector<std::vector<float>> by_sensor(days.home.resident.sensors_size());
  for (int day = 0; day < days.size(); ++day) {
    for (const SensorDay& sensor : days.days[day].summary->sensors) {
      if (sensor.ends == 0 || sensor.sensor >= by_sensor.size()) continue;
      std::vector<float>& hours = by_sensor[sensor.sensor];
      if (hours.empty()) hours = days.blank;
      hours[day] += static_cast<float>(sensor.longest_on_seconds) / 3600;
    }
  }
  std::vector<DailyFigure> figures;
  figures.reserve(by_sensor.size());
  for (const std::vector<float>& hours : by_sensor) figures.emplace_back(days.first(), hours);
  return figures;
}

}  // namespace

Habits LearnHabits(const Home& home, std::span<const Day> all, std::span<const double> general) {
  const HabitDays days(home, all);
  const auto [silences, stays] = PausesOf(days.home, days.days);
  const DailyFigure rising = LearnRising(days);
  const double rising_hour = std::max<double>(rising.usual(), kNightEndHour);
  return {.movements = LearnPauses(days, Proof::kMovement, general, silences, rising_hour),
          .walks = LearnPauses(days, Proof::kWalk, general, stays, rising_hour),
          .sees_walks = SeesWalks(days, stays),
          .nights = {LearnNightHabit(days, NightErrand::kOutInEvening, silences),
                     LearnNightHabit(days, NightErrand::kOutAtNight, silences),
                     LearnNightHabit(days, NightErrand::kOutOfBed, stays)},
          .about = LearnTimesAbout(days),
          .rising_hour = rising_hour,
          .rising = rising,
          .longest_on = LearnLongestOn(days)};
}

}  // namespace hearth::alerting
