#include "home/days/measures.h"

#include <algorithm>
#include <cmath>

#include "base/times.h"
#include "home/interpreter/night.h"

namespace hearth {
namespace {

constexpr int kNightStart = kNightStartHour * kSlotsPerHour;
constexpr int kNightEnd = kNightEndHour * kSlotsPerHour;
constexpr int kSlotsOfNight = kSlotsPerDay - kNightStart + kNightEnd;
// Going to bed is looked for from the earliest rising back to 18:00.
constexpr int kEarliestRising = kEarliestRisingHour * kSlotsPerHour;
constexpr int kEarliestBed = 18 * kSlotsPerHour;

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

double RisingTime(const Home& home, const Day& day) {
  if (!day.summary->has_rising_time()) return NAN;
  const int slot = SlotOf(absl::ToCivilSecond(FromProto(day.summary->rising_time()), home.zone));
  // They may have been up earlier, unseen.
  if ((SlotRange(kEarliestRising, slot + 1) & ~day.whole.observed).any()) return NAN;
  return 1.0 * slot / kSlotsPerHour;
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
    if (up[slot] && (awake & SlotRange(slot + 1 - kSlotsPerHour, slot + 1)).count() >=
                        size_t{kSlotsOfBeingUp}) {
      return 1.0 * (slot + 1 + kEarliestRising) / kSlotsPerHour;
    }
  }
  return NAN;
}

int64_t SumWithin(const google::protobuf::RepeatedField<uint32_t>& counts, const SlotMask& slots) {
  int64_t sum = 0;
  const int end = std::min(counts.size(), kSlotsPerDay);
  const uint32_t* const of_slot = counts.data();
  for (int slot = 0; slot < end; ++slot) sum += int64_t{of_slot[slot]} * slots[slot];
  return sum;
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
  Measure measure{"movement", "Movement while at home by day", "activations an hour"};
  measure.values.reserve(history.days.size());
  for (const Day& day : history.days) {
    const SlotMask at_home = day.whole.observed & ~day.whole.out & daytime;
    int64_t count = SumWithin(day.summary->slot_activations(), at_home);
    for (const RoomView& room : day.rooms) {
      if (!room.counted) count -= SumWithin(room.day->slot_activations(), at_home);
    }
    measure.values.push_back(2 * at_home.count() < daytime.count()
                                 ? NAN
                                 : static_cast<double>(count * kSlotsPerHour) /
                                       static_cast<double>(at_home.count()));
  }
  return measure;
}

std::vector<Measure> DailyMeasures(const History& history) {
  std::vector<Measure> measures;
  // A measure of `beside` -1 or 1 is also given the day before or after.
  const auto add = [&](const char* id, const char* label, const char* unit, int beside,
                       auto value) {
    Measure& measure = measures.emplace_back(Measure{id, label, unit});
    measure.values.reserve(history.days.size());
    for (std::ptrdiff_t day = 0; day < std::ssize(history.days); ++day) {
      const Day* other = history.DayAt(day + beside);
      measure.values.push_back(other != nullptr ? value(history.days[day], *other) : NAN);
    }
  };
  if (const int room = history.FindRoom("Bathroom"); room >= 0) {
    add("night_bathroom_visits", "Bathroom visits at night", "visits", -1,
        [&](auto& day, auto& before) { return NightVisits(before.rooms[room], day.rooms[room]); });
  }
  add("night_activity", "Activity at night", "minutes", -1,
      [](auto& day, auto& before) { return NightMinutes(before.whole, day.whole); });
  add("rising_time", "Rising time", "clock", 0,
      [&](auto& day, auto&) { return RisingTime(*history.home, day); });
  add("bed_time", "Bed time", "clock", 1,
      [](auto& day, auto& next) { return BedTime(day.whole, next.whole); });
  if (const int room = history.FindRoom("Kitchen"); room >= 0) {
    add("kitchen_use", "Kitchen use by day", "minutes", 0, [&](auto& day, auto&) {
      return MinutesIn(day.rooms[room].active, day.rooms[room].observed);
    });
  }
  if (!history.days.empty() && history.days.back().summary->has_outside_door()) {
    add("time_out", "Time out of the home by day", "minutes", 0,
        [](auto& day, auto&) { return MinutesIn(day.whole.out, day.whole.out_observed); });
  }
  add("overall_activity", "Activity by day", "minutes", 0,
      [](auto& day, auto&) { return MinutesIn(day.whole.active, day.whole.observed); });
  return measures;
}

}  // namespace hearth
