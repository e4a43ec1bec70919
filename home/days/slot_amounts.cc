#include "home/days/slot_amounts.h"

#include <algorithm>

#include "home/days/call_slots.h"
#include "home/days/scope.h"
#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

constexpr float kMinutesPerSecond = 1.0F / 60;

template <typename Slot, typename Count>
void AddCounts(const std::vector<Slot>& slots, Count Slot::* count, float each, SlotAmounts& sum) {
  for (const Slot& slot : slots) sum.amounts[slot.slot] += each * static_cast<float>(slot.*count);
}

SlotAmounts EachOf(const SlotMask& slots, float amount, const SlotMask& observed) {
  SlotAmounts each{.observed = observed};
  if (slots.none()) return each;
  for (size_t slot = 0; slot < slots.size(); ++slot) each.amounts[slot] = slots[slot] ? amount : 0;
  return each;
}

SlotAmounts InRoomOrHome(const Day& day, int room, float each, uint16_t RoomSlot::* in_room,
                         uint16_t HomeSlot::* in_home) {
  SlotAmounts sum{.observed = room < 0 ? day.whole.observed : day.rooms[room].observed};
  if (room >= 0) {
    AddCounts(day.rooms[room].day->slots, in_room, each, sum);
    return sum;
  }
  AddCounts(day.summary->slots, in_home, each, sum);
  for (const RoomView& view : day.rooms) {
    if (view.counted) continue;
    AddCounts(view.day->slots, in_room, -each, sum);
    for (float& amount : sum.amounts) amount = std::max(amount, 0.0F);
  }
  return sum;
}

// Whoever has moved within half an hour either way is still up.
SlotMask AboutIn(const Day& day) {
  SlotMask about = day.whole.up | day.whole.out;
  for (int step = 0; step < kSlotsPerHour / 2; ++step) about |= about << 1 | about >> 1;
  return about;
}

SlotAmounts TimeWithCompany(const History& history, const Day& day) {
  const Home& home = *history.home;
  SlotMask together = SlotsWithCarers(home, day);
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (event.kind() != v1::LIFE_EVENT_KIND_VISITORS) continue;
    together |= SlotsTouching(home, day.date, SpellOf(event));
  }
  together &= ~SlotsTouching(home, day.date, {history.now, absl::InfiniteFuture()});
  SlotMask in_one_room;
  for (size_t room = 0; day.summary->likely_company && room < day.rooms.size(); ++room) {
    if (IsPassedThrough(history.rooms[room])) continue;
    together |= in_one_room & day.rooms[room].active;
    in_one_room |= day.rooms[room].active;
  }
  return EachOf(together, kMinutesPerSlot, day.observed | together);
}

SlotAmounts AllAmounts(const History& history, const Day& day, const Day* before,
                       v1::Quantity quantity, int room) {
  const HomeView& whole = day.whole;
  SlotAmounts sum;
  switch (quantity) {
    case v1::QUANTITY_MINUTES:
      return InRoomOrHome(day, room, kMinutesPerSecond, &RoomSlot::seconds, &HomeSlot::seconds);
    case v1::QUANTITY_ACTIVATIONS:
      return InRoomOrHome(day, room, 1, &RoomSlot::activations, &HomeSlot::activations);
    case v1::QUANTITY_VISITS:
      if (room < 0) return sum;
      sum.observed = day.rooms[room].observed;
      AddCounts(day.rooms[room].day->slots, &RoomSlot::visits, 1, sum);
      return sum;
    case v1::QUANTITY_ROOM_CHANGES:
      sum.observed = whole.observed;
      for (const RoomView& view : day.rooms) {
        if (view.major) sum.observed &= view.observed;
      }
      AddCounts(day.summary->slots, &HomeSlot::room_changes, 1, sum);
      return sum;
    case v1::QUANTITY_TIME_OUT:
      return EachOf(whole.out, kMinutesPerSlot, whole.out_observed);
    case v1::QUANTITY_OUTINGS:
      // Whoever is out at midnight left on the day before.
      return EachOf(whole.out & ~(whole.out << 1).set(0), 1, whole.out_observed);
    case v1::QUANTITY_IRREGULARITY:
      if (before == nullptr) return sum;
      return EachOf(AboutIn(day) ^ AboutIn(*before), kMinutesPerSlot,
                    whole.observed & before->whole.observed);
    case v1::QUANTITY_COMPANY:
      return TimeWithCompany(history, day);
    default:
      return sum;
  }
}

}  // namespace

SlotAmounts AmountsOf(const History& history, std::ptrdiff_t day, v1::Quantity quantity, int room) {
  const Day* const on = history.DayAt(day);
  if (on == nullptr) return {};
  SlotAmounts all =
      AllAmounts(history, *on, day < 0 ? nullptr : history.DayAt(day - 1), quantity, room);
  if (all.observed.all()) return all;
  for (size_t slot = 0; slot < all.amounts.size(); ++slot) {
    if (!all.observed[slot]) all.amounts[slot] = 0;
  }
  return all;
}

}  // namespace hearth
