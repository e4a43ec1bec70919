#include <algorithm>

#include "alerting/history/masks.h"
#include "proto/times.h"

namespace hearth::alerting {
namespace {

constexpr absl::Duration kSlotLength = absl::Minutes(kMinutesPerSlot);

// Masks each call that falls between slots `first` and `end` of the history.
void MaskCareCalls(History& history, const v1::LifeEvent& call, int64_t first, int64_t end) {
  const absl::StatusOr<absl::Duration> start = ParseClockTime(call.daily_start());
  const absl::StatusOr<absl::Duration> stop = ParseClockTime(call.daily_end());
  if (!start.ok() || !stop.ok()) return;  // SetLifeEvent refuses these.
  const int64_t start_slot = *start / kSlotLength;
  const int64_t stop_slot =
      absl::Ceil(*stop, kSlotLength) / kSlotLength + (*stop <= *start ? kSlotsPerDay : 0);

  // A call on the day before the history may run past midnight.
  for (int64_t day = -1; day < std::ssize(history.days); ++day) {
    const int weekday = static_cast<int>(absl::GetWeekday(history.days.front().date + day)) + 1;
    if (!call.weekdays().empty() && std::ranges::count(call.weekdays(), weekday) == 0) continue;
    MaskSlots(history, std::max(first, day * kSlotsPerDay + start_slot),
              std::min(end, day * kSlotsPerDay + stop_slot));
  }
}

}  // namespace

void MaskLifeEvents(History& history) {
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
      case v1::LIFE_EVENT_KIND_CARE_CALL:
        MaskCareCalls(history, event, first, end);
        break;
      case v1::LIFE_EVENT_KIND_MOVE:
        MaskSlots(history, 0, first);
        break;
      default:
        break;
    }
  }
}

}  // namespace hearth::alerting
