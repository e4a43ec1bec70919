#include "alerting/watch/habits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "alerting/watch/local_clock.h"

namespace hearth::alerting {
namespace {

// The gaps in one of a view's sets of slots that were observed from end to end.
std::vector<SlotGap> FindGaps(const HabitDays& days, SlotMask HomeView::* slots) {
  constexpr int kNoGap = -1;
  std::vector<SlotGap> gaps;
  int first = kNoGap;
  bool in_gap = false;
  bool observed_before = false;
  for (int day = 0; day < days.size(); ++day) {
    const HomeView& view = days.views[day];
    const SlotMask silent = view.observed & ~(view.*slots);
    const SlotMask edges = silent ^ (silent << 1).set(0, in_gap);
    for (size_t slot = edges._Find_first(); slot < kSlotsPerDay; slot = edges._Find_next(slot)) {
      const int index = day * kSlotsPerDay + static_cast<int>(slot);
      in_gap = !in_gap;
      if (in_gap) {
        first = (slot == 0 ? observed_before : view.observed[slot - 1]) ? index : kNoGap;
      } else if (first != kNoGap && view.observed[slot]) {
        gaps.push_back({first, index});
      }
    }
    observed_before = view.observed[kSlotsPerDay - 1];
  }
  return gaps;
}

bool BeganAtDoor(const HabitDays& days, const SlotGap& gap) {
  const int before = gap.first - 1;
  return days.days[before / kSlotsPerDay].summary->slot_outside_doors(before % kSlotsPerDay) > 0;
}

double HoursOfSlots(int slots) { return static_cast<double>(slots) / kSlotsPerHour; }

double HoursOfGap(const SlotGap& gap, const DailyHours& hours) {
  return hours.Between(HoursOfSlots(gap.first), HoursOfSlots(gap.end));
}

// Counts a gap towards the day on which it ends.
void KeepLongest(std::vector<float>& longest, const SlotGap& gap, double hours) {
  float& kept = longest[gap.end / kSlotsPerDay];
  if (hours > kept) kept = static_cast<float>(hours);
}

// Gaps this short are never a day's longest, and they are most of the gaps.
bool IsBrief(const SlotGap& gap) { return gap.end - gap.first < 2; }

void LearnSilences(const HabitDays& days, std::span<const SlotGap> silences, Habits& habits) {
  std::vector<float> by_day = days.Blank();
  std::vector<float> by_night = by_day;
  std::vector<float> out = by_day;
  for (const SlotGap& gap : silences) {
    if (IsBrief(gap)) continue;
    const double of_night = HoursOfGap(gap, kNightHours);
    if (BeganAtDoor(days, gap)) {
      KeepLongest(out, gap, of_night);
    } else {
      KeepLongest(of_night > 0 ? by_night : by_day, gap, HoursOfSlots(gap.end - gap.first + 1));
    }
  }
  habits.day_silence = {days.first(), std::move(by_day)};
  habits.night_silence = {days.first(), std::move(by_night)};
  habits.night_out = {days.first(), std::move(out)};
}

DailyFigure LearnBedroomStay(const HabitDays& days) {
  std::vector<float> longest = days.Blank();
  for (const SlotGap& gap : FindGaps(days, &HomeView::up)) {
    if (IsBrief(gap) || BeganAtDoor(days, gap)) continue;
    KeepLongest(longest, gap, HoursOfGap(gap, kWakingHours));
  }
  return {days.first(), std::move(longest)};
}

DailyFigure LearnRising(const HabitDays& days) {
  constexpr int kEarliest = kEarliestRisingHour * kSlotsPerHour;
  std::vector<float> rising(days.size(), NAN);
  for (int day = 0; day < days.size(); ++day) {
    // Movement in a masked slot counts, or a resident who is got up by a carer would never rise.
    const int slot = static_cast<int>(days.views[day].up._Find_next(kEarliest - 1));
    if (days.observed[day] && slot < kSlotsPerDay) rising[day] = HoursOfSlots(slot);
  }
  return {days.first(), std::move(rising)};
}

DailyFigure LearnStay(const HabitDays& days, int room, int32_t (v1::RoomDay::*seconds)() const) {
  if (room < 0) return {};
  std::vector<float> longest = days.Blank();
  for (int day = 0; day < days.size(); ++day) {
    longest[day] += static_cast<float>((days.days[day].rooms[room].day->*seconds)()) / 3600;
  }
  return {days.first(), std::move(longest)};
}

}  // namespace

HabitDays::HabitDays(const History& history) : days(history.days), views(ViewWholeHome(history)) {
  days = days.last(std::min<size_t>(days.size(), kHabitDays));
  views.erase(views.begin(), views.end() - size());
  observed.reserve(days.size());
  for (const Day& day : days) observed.push_back(day.IsObserved());
}

std::vector<float> HabitDays::Blank() const {
  std::vector<float> blank(days.size());
  for (int day = 0; day < size(); ++day) blank[day] = observed[day] ? 0 : NAN;
  return blank;
}

Habits LearnHabits(const History& history, const HabitDays& days) {
  const std::vector<SlotGap> silences = FindGaps(days, &HomeView::active);
  std::vector<SlotGap> at_home = silences;
  std::erase_if(at_home, [&](const SlotGap& gap) { return BeganAtDoor(days, gap); });
  const int bathroom = history.FindRoom("Bathroom");

  Habits habits{
      .silence_clock = SilenceClock(at_home),
      .day_bathroom_stay = LearnStay(days, bathroom, &v1::RoomDay::longest_day_stay_seconds),
      .night_bathroom_stay = LearnStay(days, bathroom, &v1::RoomDay::longest_night_stay_seconds),
      .bedroom_stay = LearnBedroomStay(days),
      .rising = LearnRising(days)};
  LearnSilences(days, silences, habits);
  for (int day = 0; day < days.size(); ++day) {
    if (!days.observed[day]) continue;
    ++habits.observed_days;
    habits.up_slots_per_day += static_cast<double>(days.views[day].up.count());
  }
  habits.up_slots_per_day /= std::max(habits.observed_days, 1);
  return habits;
}

}  // namespace hearth::alerting
