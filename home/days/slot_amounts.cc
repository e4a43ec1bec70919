#include "home/days/slot_amounts.h"

#include <algorithm>

#include "home/days/scope.h"
#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

constexpr float kMinutesPerSecond = 1.0F / 60;

void AddCounts(const google::protobuf::RepeatedField<uint32_t>& counts, float each,
               SlotAmounts& sum) {
  if (counts.size() != kSlotsPerDay) return;
  // A copy that cannot overlap the sum, so that the loop is vectorised.
  std::array<int32_t, kSlotsPerDay> of_slot;
  std::copy_n(counts.data(), kSlotsPerDay, of_slot.begin());
  for (size_t slot = 0; slot < sum.amounts.size(); ++slot) {
    sum.amounts[slot] += each * static_cast<float>(of_slot[slot]);
  }
}

SlotAmounts EachOf(const SlotMask& slots, float amount, const SlotMask& observed) {
  SlotAmounts each{.observed = observed};
  if (slots.none()) return each;
  for (size_t slot = 0; slot < slots.size(); ++slot) each.amounts[slot] = slots[slot] ? amount : 0;
  return each;
}

// `counts` reads a list that a DaySummary and a RoomDay both have.
SlotAmounts InRoomOrHome(const Day& day, int room, float each, auto counts) {
  SlotAmounts sum{.observed = room < 0 ? day.whole.observed : day.rooms[room].observed};
  AddCounts(room < 0 ? counts(*day.summary) : counts(*day.rooms[room].day), each, sum);
  for (const RoomView& view : day.rooms) {
    if (room >= 0 || view.counted) continue;
    AddCounts(counts(*view.day), -each, sum);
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
  SlotMask together = CareCallSlots(home, day.date);
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (event.kind() != v1::LIFE_EVENT_KIND_VISITORS) continue;
    together |= SlotsTouching(home, day.date, SpellOf(event));
  }
  together &= ~SlotsTouching(home, day.date, {history.now, absl::InfiniteFuture()});
  SlotMask in_one_room;
  for (size_t room = 0; day.summary->likely_company() && room < day.rooms.size(); ++room) {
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
      return InRoomOrHome(day, room, kMinutesPerSecond,
                          [](const auto& in) -> auto& { return in.slot_seconds(); });
    case v1::QUANTITY_ACTIVATIONS:
      return InRoomOrHome(day, room, 1,
                          [](const auto& in) -> auto& { return in.slot_activations(); });
    case v1::QUANTITY_VISITS:
      if (room < 0) return sum;
      sum.observed = day.rooms[room].observed;
      AddCounts(day.rooms[room].day->slot_visits(), 1, sum);
      return sum;
    case v1::QUANTITY_ROOM_CHANGES:
      sum.observed = whole.observed;
      for (const RoomView& view : day.rooms) {
        if (view.major) sum.observed &= view.observed;
      }
      AddCounts(day.summary->slot_room_changes(), 1, sum);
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
