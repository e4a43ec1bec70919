#include <algorithm>

#include "base/times.h"
#include "home/days/masks.h"

namespace hearth {
namespace {

constexpr absl::Duration kSlotLength = absl::Minutes(kMinutesPerSlot);

SlotMask SlotsOfCall(const Home& home, const v1::LifeEvent& call, absl::CivilDay date) {
  const absl::StatusOr<absl::Duration> start = ParseClockTime(call.daily_start());
  const absl::StatusOr<absl::Duration> stop = ParseClockTime(call.daily_end());
  if (!start.ok() || !stop.ok()) return {};  // SetLifeEvent refuses these.
  const int64_t start_slot = *start / kSlotLength;
  const int64_t stop_slot =
      absl::Ceil(*stop, kSlotLength) / kSlotLength + (*stop <= *start ? kSlotsPerDay : 0);

  SlotMask slots;
  // The call of the day before may run past midnight.
  for (const int64_t day : {-1, 0}) {
    const int weekday = static_cast<int>(absl::GetWeekday(date + day)) + 1;
    if (!call.weekdays().empty() && std::ranges::count(call.weekdays(), weekday) == 0) continue;
    slots |= SlotRange(day * kSlotsPerDay + start_slot, day * kSlotsPerDay + stop_slot);
  }
  const auto slot_of = [&](absl::Time time) {
    const absl::CivilSecond clock = absl::ToCivilSecond(time, home.zone);
    return (absl::CivilDay(clock) - date) * kSlotsPerDay + SlotOf(clock);
  };
  const int64_t end = call.has_end_time()
                          ? slot_of(FromProto(call.end_time()) + kSlotLength - absl::Nanoseconds(1))
                          : kSlotsPerDay;
  return slots & SlotRange(slot_of(FromProto(call.start_time())), end);
}

}  // namespace

SlotMask CareCallSlots(const Home& home, absl::CivilDay date) {
  SlotMask slots;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (event.kind() == v1::LIFE_EVENT_KIND_CARE_CALL) slots |= SlotsOfCall(home, event, date);
  }
  return slots;
}

void MaskLifeEvents(History& history) {
  for (Day& day : history.days) day.observed &= ~CareCallSlots(*history.home, day.date);
  for (const v1::LifeEvent& event : history.home->resident.life_events()) {
    const absl::Time start = FromProto(event.start_time());
    if (start > history.now) continue;
    const int64_t first = SlotInHistory(history, start);
    // A slot that the event only touches is masked too.
    const int64_t end = SlotInHistory(
        history, event.has_end_time()
                     ? FromProto(event.end_time()) + kSlotLength - absl::Nanoseconds(1)
                     : history.now);
    switch (event.kind()) {
      case v1::LIFE_EVENT_KIND_AWAY:
      case v1::LIFE_EVENT_KIND_HOSPITAL:
      case v1::LIFE_EVENT_KIND_VISITORS:
        MaskSlots(history, first, end);
        break;
      case v1::LIFE_EVENT_KIND_MOVE:
        MaskSlots(history, 0, first);
        break;
      default:
        break;
    }
  }
}

}  // namespace hearth
