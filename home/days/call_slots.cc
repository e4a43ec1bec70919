#include "home/days/call_slots.h"

#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

SlotMask SlotsOfVisits(const Home& home, const Day& day) {
  SlotMask slots;
  for (const Occurrence& call : day.summary->calls) {
    if (call.verdict != v1::VERDICT_MET) continue;
    slots |= SlotsTouching(home, day.date, {call.seen, call.seen + call.length + absl::Seconds(1)});
  }
  return slots;
}

}  // namespace

SlotMask SlotsLeftToCarers(const Home& home, const Day& day) {
  return CareCallSlots(home, day.date) | SlotsOfVisits(home, day);
}

SlotMask SlotsWithCarers(const Home& home, const Day& day) {
  SlotMask planned = CareCallSlots(home, day.date);
  for (const Occurrence& call : day.summary->calls) {
    if (call.verdict == v1::VERDICT_CANNOT_TELL || call.verdict == v1::VERDICT_PENDING) continue;
    planned &= ~SlotsTouching(home, day.date, {call.start, call.end});
  }
  return planned | SlotsOfVisits(home, day);
}

}  // namespace hearth
