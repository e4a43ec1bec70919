#include "home/days/measures.h"

#include <algorithm>
#include <cmath>

#include "home/days/whole_home.h"
#include "home/interpreter/night.h"

namespace hearth {
namespace {

constexpr int kNightStart = kNightStartHour * kSlotsPerHour;
constexpr int kNightEnd = kNightEndHour * kSlotsPerHour;
constexpr int kSlotsOfNight = kSlotsPerDay - kNightStart + kNightEnd;
// Rising is looked for from 04:00 to 14:00, and going to bed from 04:00 back to 18:00.
constexpr int kEarliestRising = 4 * kSlotsPerHour;
constexpr int kLatestRising = 14 * kSlotsPerHour;
constexpr int kEarliestBed = 18 * kSlotsPerHour;
// Someone who is up moves in this many slots of an hour. A trip to the bathroom takes one or two.
constexpr size_t kSlotsOfBeingUp = 3;

// Scales a count up to the whole period, if two thirds of that were observed.
double OverPeriod(size_t count, size_t observed, size_t period) {
  return 3 * observed < 2 * period ? NAN : 1.0 * count * period / observed;
}

double MinutesIn(const SlotMask& slots, const SlotMask& observed) {
  return MinutesBetween(kNightEndHour, kNightStartHour, {.day = slots}, {.day = observed});
}

// The slots of the night that ends on a day, from 23:00 on.
SlotMask NightOf(const SlotMask& day_before, const SlotMask& day) {
  return day_before >> kNightStart | (day & SlotRange(0, kNightEnd))
                                         << (kSlotsPerDay - kNightStart);
}

double NightVisits(const RoomView& day_before, const RoomView& day) {
  const SlotMask seen = NightOf(day_before.observed, day.observed);
  size_t visits = 0;
  for (int slot = 0; slot < kSlotsOfNight; ++slot) {
    const int clock = (kNightStart + slot) % kSlotsPerDay;
    if (seen[slot]) visits += (clock < kNightEnd ? day : day_before).day->slot_visits(clock);
  }
  return OverPeriod(visits, seen.count(), kSlotsOfNight);
}

double NightMinutes(const HomeView& day_before, const HomeView& day) {
  return MinutesBetween(kNightStartHour, kNightEndHour, {day_before.active, day.active},
                        {day_before.observed, day.observed});
}

double RisingTime(const HomeView& day) {
  for (int slot = kEarliestRising; slot < kLatestRising && day.observed[slot]; ++slot) {
    if (!day.up[slot]) continue;
    const SlotMask hour = SlotRange(slot, slot + kSlotsPerHour);
    // Going out, or a carer's call, also ends the night.
    if (((day.active | day.out | ~day.observed) & hour).count() < kSlotsOfBeingUp) continue;
    // The first hour of an unfinished day proves nothing.
    return (day.observed >> (slot + kSlotsPerHour)).any() ? 1.0 * slot / kSlotsPerHour : NAN;
  }
  return NAN;
}

double BedTime(const HomeView& day, const HomeView& next) {
  // Counts from 04:00, so that the evening and the small hours are one run.
  const auto join = [](const SlotMask& first, const SlotMask& second) {
    return first >> kEarliestRising | second << (kSlotsPerDay - kEarliestRising);
  };
  const SlotMask observed = join(day.observed, next.observed);
  const SlotMask up = join(day.up, next.up);
  const SlotMask awake = join(day.active | day.out, next.active | next.out);
  for (int slot = kSlotsPerDay - 1; slot >= kEarliestBed - kEarliestRising && observed[slot];
       --slot) {
    if (up[slot] &&
        (awake & SlotRange(slot + 1 - kSlotsPerHour, slot + 1)).count() >= kSlotsOfBeingUp) {
      return 1.0 * (slot + 1 + kEarliestRising) / kSlotsPerHour;
    }
  }
  return NAN;
}

bool HasOutsideDoor(const History& history) {
  return std::ranges::any_of(history.days, [](const Day& day) {
    return std::ranges::any_of(day.summary->slot_outside_doors(), [](auto n) { return n > 0; });
  });
}

}  // namespace

double MinutesBetween(int first_hour, int end_hour, const TwoDays& slots, const TwoDays& observed) {
  const bool wraps = first_hour >= end_hour;
  const SlotMask evening = wraps ? HourRange(first_hour, 24) : SlotMask();
  const SlotMask rest = HourRange(wraps ? 0 : first_hour, end_hour);
  // The two ranges share no slot, so one mask can hold both.
  const SlotMask seen = (observed.day_before & evening) | (observed.day & rest);
  const SlotMask counted = seen & ((slots.day_before & evening) | (slots.day & rest));
  const int hours = end_hour - first_hour + (wraps ? 24 : 0);
  return kMinutesPerSlot * OverPeriod(counted.count(), seen.count(), hours * kSlotsPerHour);
}

Measure Movement(const History& history) {
  const SlotMask daytime = HourRange(kNightEndHour, kNightStartHour);
  std::vector<SlotMask> at_home;
  at_home.reserve(history.days.size());
  for (const HomeView& day : ViewWholeHome(history)) {
    at_home.push_back(day.observed & ~day.out & daytime);
  }
  const std::vector<int64_t> counts = CountActivations(history, at_home);
  Measure measure{"movement", "Movement while at home by day", "activations an hour"};
  measure.values.reserve(counts.size());
  for (size_t day = 0; day < counts.size(); ++day) {
    const size_t slots = at_home[day].count();
    measure.values.push_back(
        2 * slots < daytime.count() ? NAN : 1.0 * counts[day] * kSlotsPerHour / slots);
  }
  return measure;
}

std::vector<Measure> DailyMeasures(const History& history) {
  const std::vector<HomeView> home = ViewWholeHome(history);
  const std::vector<Day>& days = history.days;
  std::vector<Measure> measures;
  const auto add = [&](const char* id, const char* label, const char* unit, auto value_of_day) {
    Measure& measure = measures.emplace_back(Measure{id, label, unit});
    measure.values.reserve(days.size());
    for (size_t day = 0; day < days.size(); ++day) measure.values.push_back(value_of_day(day));
  };

  if (const int room = history.FindRoom("Bathroom"); room >= 0) {
    add("night_bathroom_visits", "Bathroom visits at night", "visits", [&](size_t day) {
      return day > 0 ? NightVisits(days[day - 1].rooms[room], days[day].rooms[room]) : NAN;
    });
  }
  add("night_activity", "Activity at night", "minutes",
      [&](size_t day) { return day > 0 ? NightMinutes(home[day - 1], home[day]) : NAN; });
  add("rising_time", "Rising time", "clock", [&](size_t day) { return RisingTime(home[day]); });
  add("bed_time", "Bed time", "clock",
      [&](size_t day) { return day + 1 < days.size() ? BedTime(home[day], home[day + 1]) : NAN; });
  if (const int room = history.FindRoom("Kitchen"); room >= 0) {
    add("kitchen_use", "Kitchen use by day", "minutes", [&](size_t day) {
      return MinutesIn(days[day].rooms[room].active, days[day].rooms[room].observed);
    });
  }
  if (HasOutsideDoor(history)) {
    add("time_out", "Time out of the home by day", "minutes",
        [&](size_t day) { return MinutesIn(home[day].out, home[day].out_observed); });
  }
  add("overall_activity", "Activity by day", "minutes",
      [&](size_t day) { return MinutesIn(home[day].active, home[day].observed); });
  return measures;
}

}  // namespace hearth
