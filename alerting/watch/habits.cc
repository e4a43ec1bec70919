#include "alerting/watch/habits.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>

#include "base/times.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/local_clock.h"

namespace hearth::alerting {
namespace {

// The newest days of a history. Care calls count as observed: the checks see a carer's movement, so
// they must learn with it.
struct HabitDays {
  explicit HabitDays(const History& history) : home(*history.home), days(history.days) {
    days = days.last(std::min<size_t>(days.size(), kHabitDays));
    for (const Day& day : days) {
      const SlotMask calls = CareCallSlots(home, day.date);
      observed.push_back(Day{.observed = day.observed | calls}.IsObserved());
      views.emplace_back(day.whole).observed |= calls;
    }
  }

  int size() const { return static_cast<int>(days.size()); }
  absl::CivilDay first() const { return days.empty() ? absl::CivilDay() : days.front().date; }
  // Zero for each observed day and NaN for the others, to be made into a DailyFigure.
  std::vector<float> Blank() const {
    std::vector<float> blank(days.size());
    for (int day = 0; day < size(); ++day) blank[day] = observed[day] ? 0 : NAN;
    return blank;
  }

  const Home& home;
  std::span<const Day> days;
  std::vector<HomeView> views;
  std::vector<bool> observed;
};

// One or two such silences in eight weeks may have been emergencies. This many are a habit.
constexpr size_t kTimesOfRecurringSilence = 3;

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
    for (size_t slot = 0; slot < kSlotsPerDay; ++slot) {
      if (!edges[slot]) continue;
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
  return ReadSlots(
      days.days[before / kSlotsPerDay].summary->leaving_slots())[before % kSlotsPerDay];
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
  std::vector<float> evening_out = by_day;
  std::vector<float> night_out = by_day;
  for (const SlotGap& gap : silences) {
    if (IsBrief(gap)) continue;
    const double of_night = HoursOfGap(gap, kHoursOfNight);
    if (BeganAtDoor(days, gap)) {
      const bool left_in_night = kHoursOfNight.Hold(HoursOfSlots(gap.first - 1));
      KeepLongest(left_in_night ? night_out : evening_out, gap, of_night);
    } else {
      KeepLongest(of_night > 0 ? by_night : by_day, gap, HoursOfSlots(gap.end - gap.first + 1));
    }
  }
  // A night without a silence was spent elsewhere, or was not seen.
  std::ranges::replace(by_night, 0.0F, NAN);
  habits.day_silence = {days.first(), by_day};
  habits.night_silence = {days.first(), by_night};
  habits.evening_out = {days.first(), evening_out};
  habits.night_out = {days.first(), night_out};
}

// Whereabouts::busy_minutes at the start of a gap, as near as the slots tell it.
double BusyMinutesBefore(const HabitDays& days, const SlotGap& gap) {
  double minutes = 0;
  for (int slot = std::max(gap.first - 3 * kSlotsPerHour, 0); slot < gap.first; ++slot) {
    const double activations =
        days.days[slot / kSlotsPerDay].summary->slot_activations(slot % kSlotsPerDay);
    minutes = minutes * std::exp(-1.0 / kSlotsPerHour) +
              kMinutesPerSlot * (1 - std::exp(-activations / kMinutesPerSlot));
  }
  return minutes;
}

double LearnRecurringSilence(const HabitDays& days, std::span<const SlotGap> at_home,
                             const SilenceClock& clock, bool by_night) {
  std::vector<double> longest(std::max(days.days.size(), kTimesOfRecurringSilence));
  for (const SlotGap& gap : at_home) {
    if (gap.end - gap.first + 1 < kShortestUnusualSilence / absl::Minutes(kMinutesPerSlot) ||
        (HoursOfGap(gap, kHoursOfNight) > 0) != by_night) {
      continue;
    }
    double& kept = longest[gap.end / kSlotsPerDay];
    kept = std::max(kept, clock.Length(gap) / BusyFactor(BusyMinutesBefore(days, gap)));
  }
  const auto recurring = longest.begin() + kTimesOfRecurringSilence - 1;
  std::ranges::nth_element(longest, recurring, std::greater());
  return *recurring;
}

// The slots with movement in or beside them on each of the last few days. Until a day has been
// observed, the middle of the day.
SlotMask AlwaysMoving(const HabitDays& days) {
  constexpr int kFewDays = 3;
  SlotMask always = ~SlotMask();
  int counted = 0;
  for (int day = days.size() - 1; day >= 0 && counted < kFewDays; --day) {
    if (!days.observed[day]) continue;
    const SlotMask& active = days.views[day].active;
    always &= active | active << 1 | active >> 1;
    ++counted;
  }
  return counted > 0 ? always : HourRange(10, 19);
}

DailyFigure LearnBedroomStay(const HabitDays& days) {
  std::vector<float> longest = days.Blank();
  for (const SlotGap& gap : FindGaps(days, &HomeView::up)) {
    if (IsBrief(gap) || BeganAtDoor(days, gap)) continue;
    KeepLongest(longest, gap, HoursOfGap(gap, kWakingHours));
  }
  return {days.first(), longest};
}

DailyFigure LearnRising(const HabitDays& days) {
  std::vector<float> rising(days.size(), NAN);
  for (int day = 0; day < days.size(); ++day) {
    const v1::DaySummary& summary = *days.days[day].summary;
    if (!days.observed[day] || !summary.has_rising_time()) continue;
    const int slot = SlotOf(absl::ToCivilSecond(FromProto(summary.rising_time()), days.home.zone));
    rising[day] = static_cast<float>(HoursOfSlots(slot));
  }
  return {days.first(), rising};
}

DailyFigure LearnStay(const HabitDays& days, int room, int32_t (v1::RoomDay::*seconds)() const) {
  if (room < 0) return {};
  std::vector<float> longest = days.Blank();
  for (int day = 0; day < days.size(); ++day) {
    longest[day] += static_cast<float>((days.days[day].rooms[room].day->*seconds)()) / 3600;
  }
  return {days.first(), longest};
}

DailyFigure LearnOneRoomStay(const History& history, const HabitDays& days) {
  std::vector<float> longest = days.Blank();
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const std::string& name = history.rooms[room];
    // A stay at the entrance is an outing.
    if (name == "Bedroom" || name == "Bathroom" || name == "Entrance") continue;
    for (int day = 0; day < days.size(); ++day) {
      const v1::RoomDay& seen = *days.days[day].rooms[room].day;
      const int seconds =
          std::max(seen.longest_day_stay_seconds(), seen.longest_night_stay_seconds());
      const float hours = static_cast<float>(seconds) / 3600;
      if (hours > longest[day]) longest[day] = hours;
    }
  }
  return {days.first(), longest};
}

std::vector<DailyFigure> LearnLongestOn(const HabitDays& days) {
  std::map<std::string_view, std::vector<float>> by_name;
  for (int day = 0; day < days.size(); ++day) {
    for (const v1::SensorDay& sensor : days.days[day].summary->sensors()) {
      if (sensor.ends() == 0) continue;
      std::vector<float>& hours = by_name[sensor.sensor()];
      if (hours.empty()) hours = days.Blank();
      hours[day] += static_cast<float>(sensor.longest_on_seconds()) / 3600;
    }
  }
  std::vector<DailyFigure> figures;
  for (const v1::Sensor& sensor : days.home.resident.sensors()) {
    figures.emplace_back(days.first(), by_name[sensor.name()]);
  }
  return figures;
}

}  // namespace

Habits LearnHabits(const History& history) {
  const HabitDays days(history);
  const std::vector<SlotGap> silences = FindGaps(days, &HomeView::active);
  std::vector<SlotGap> at_home = silences;
  std::erase_if(at_home, [&](const SlotGap& gap) { return BeganAtDoor(days, gap); });
  const int bathroom = history.FindRoom("Bathroom");

  const auto observed_days = static_cast<int>(std::ranges::count(days.observed, true));

  Habits habits{
      .observed_days = observed_days,
      .silence_clock = SilenceClock(at_home, AlwaysMoving(days)),
      .day_bathroom_stay = LearnStay(days, bathroom, &v1::RoomDay::longest_day_stay_seconds),
      .night_bathroom_stay = LearnStay(days, bathroom, &v1::RoomDay::longest_night_stay_seconds),
      .bedroom_stay = LearnBedroomStay(days),
      .one_room_stay = LearnOneRoomStay(history, days),
      .rising = LearnRising(days),
      .longest_on = LearnLongestOn(days)};
  LearnSilences(days, silences, habits);
  habits.recurring_day_silence = LearnRecurringSilence(days, at_home, habits.silence_clock, false);
  habits.recurring_night_silence = LearnRecurringSilence(days, at_home, habits.silence_clock, true);
  return habits;
}

}  // namespace hearth::alerting
