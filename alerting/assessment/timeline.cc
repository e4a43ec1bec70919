#include "alerting/assessment/timeline.h"

#include <cmath>
#include <map>
#include <utility>

#include "base/times.h"
#include "home/days/scope.h"
#include "home/days/sleep.h"
#include "home/days/slot_amounts.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {
namespace {

constexpr int kSlotsPerTypicalShare = 3;

v1::Doing DoingIn(const std::string& room) {
  return room == "Bedroom"    ? v1::DOING_BEDROOM
         : room == "Bathroom" ? v1::DOING_BATHROOM
         : room == "Kitchen"  ? v1::DOING_KITCHEN
                              : v1::DOING_OTHER_ROOM;
}

// Of the night that ends on `day` and the one that begins on it, the parts that lie on that date.
SlotMask BetweenBedAndRising(const History& lived, std::ptrdiff_t day) {
  const auto between = [](double from, double to) {
    return std::isnan(from + to)
               ? SlotMask()
               : SlotRange(std::lround(from * kSlotsPerHour), std::lround(to * kSlotsPerHour));
  };
  const double rising = RisingTime(lived, day);
  return between(BedTime(lived, day - 1) - 24, std::isnan(rising) ? kNightEndHour : rising) |
         between(BedTime(lived, day), 24);
}

// A door, a still night and a door are more often two callers than a night out.
bool SeemsOutAllNight(const Day* day) {
  return day != nullptr && (HourRange(1, kEarliestRisingHour + 1) & ~day->whole.out).none();
}

// Each slot's room with the most use. One that is only passed through comes last, and so does the
// bedroom of someone who has got up from their sleep.
std::array<v1::Doing, kSlotsPerDay> BusiestRooms(const History& lived, std::ptrdiff_t day,
                                                 const SlotMask& in_bed) {
  std::array<v1::Doing, kSlotsPerDay> doings;
  doings.fill(v1::DOING_OTHER_ROOM);
  std::array<std::pair<int, float>, kSlotsPerDay> best = {};
  for (int room = 0; room < std::ssize(lived.rooms); ++room) {
    const v1::Doing doing = DoingIn(lived.rooms[room]);
    const bool is_passed_through = IsPassedThrough(lived.rooms[room]);
    const SlotAmounts minutes = AmountsOf(lived, day, v1::QUANTITY_MINUTES, room);
    for (int slot = 0; slot < kSlotsPerDay; ++slot) {
      const int rank = doing == v1::DOING_BEDROOM && in_bed[slot] ? 1 : is_passed_through ? 2 : 3;
      const std::pair<int, float> claim = {rank, minutes.amounts[slot]};
      if (!lived.days[day].rooms[room].active[slot] || claim <= best[slot]) continue;
      best[slot] = claim;
      doings[slot] = doing;
    }
  }
  return doings;
}

SlotMask SlotsAway(const Home& home, absl::CivilDay date) {
  SlotMask away;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (IsAbsence(event)) away |= SlotsTouching(home, date, SpellOf(event));
  }
  return away;
}

void Extend(int slot, v1::Doing doing, google::protobuf::RepeatedPtrField<v1::DayStretch>& all) {
  const int minute = slot * kMinutesPerSlot;
  if (all.empty() || all.rbegin()->end_minute() != minute || all.rbegin()->doing() != doing) {
    all.Add()->set_start_minute(minute);
    all.rbegin()->set_doing(doing);
  }
  all.rbegin()->set_end_minute(minute + kMinutesPerSlot);
}

}  // namespace

SlotMask Timeline::SlotsOf(v1::Doing doing) const {
  SlotMask slots;
  for (int slot = 0; slot < kSlotsPerDay; ++slot) slots[slot] = doings[slot] == doing;
  return slots;
}

Timeline TimelineOf(const History& lived, std::ptrdiff_t day, bool is_door_believed) {
  const Day& on = lived.days[day];
  const SlotMask away = SlotsAway(*lived.home, on.date);
  Timeline timeline = {.company = on.in_view & ~on.observed & ~away};
  timeline.seen = on.whole.observed | timeline.company;

  const SlotMask in_bed = BetweenBedAndRising(lived, day);
  const SlotMask doubtful =
      (SeemsOutAllNight(&on) ? HourRange(0, 12) : SlotMask()) |
      (SeemsOutAllNight(lived.DayAt(day + 1)) ? HourRange(12, 24) : SlotMask());
  const SlotMask out =
      on.whole.out & (on.whole.out_observed | timeline.company) & ~(in_bed & doubtful);
  const auto rooms = BusiestRooms(lived, day, in_bed);
  for (int slot = 0; slot < kSlotsPerDay; ++slot) {
    timeline.doings[slot] = away[slot]                           ? v1::DOING_AWAY
                            : !on.in_view[slot]                  ? v1::DOING_UNSEEN
                            : out[slot] && is_door_believed      ? v1::DOING_OUT
                            : in_bed[slot] && !on.whole.up[slot] ? v1::DOING_ASLEEP
                            : on.whole.active[slot]              ? rooms[slot]
                            : timeline.seen[slot]                ? v1::DOING_STILL
                                                                 : v1::DOING_UNSEEN;
  }
  return timeline;
}

v1::AssessedDay DescribeDay(const Day& day, const Timeline& timeline) {
  v1::AssessedDay described;
  described.set_date(FormatDate(day.date));
  described.set_observed(day.IsObserved());
  for (int slot = 0; slot < kSlotsPerDay; ++slot) {
    Extend(slot, timeline.doings[slot], *described.mutable_stretches());
    if (timeline.company[slot]) Extend(slot, v1::DOING_UNSPECIFIED, *described.mutable_company());
  }
  return described;
}

google::protobuf::RepeatedPtrField<v1::TypicalShare> TypicalDay(std::span<const Timeline> days) {
  google::protobuf::RepeatedPtrField<v1::TypicalShare> typical;
  for (int first = 0; first < kSlotsPerDay; first += kSlotsPerTypicalShare) {
    const int end = first + kSlotsPerTypicalShare;
    std::map<v1::Doing, double> slots;
    double seen = 0;
    for (const Timeline& day : days) {
      for (int slot = first; slot < end; ++slot) {
        if (!day.seen[slot]) continue;
        ++slots[day.doings[slot]];
        ++seen;
      }
    }
    if (slots.empty()) slots[v1::DOING_UNSEEN] = seen = 1;
    for (const auto& [doing, count] : slots) {
      v1::TypicalShare& share = *typical.Add();
      share.set_start_minute(first * kMinutesPerSlot);
      share.set_end_minute(end * kMinutesPerSlot);
      share.set_doing(doing);
      share.set_share(count / seen);
    }
  }
  return typical;
}

}  // namespace hearth::alerting
