#include "home/interpreter/life_events.h"

#include <algorithm>

#include "base/clock.h"
#include "base/times.h"
#include "home/interpreter/night.h"

namespace hearth {
namespace {

// A call may run this many slots late.
constexpr int kSlotsOfLateCall = 2;
// A habit may begin this early, and end this late.
constexpr absl::Duration kLeewayOfHabit = absl::Hours(1);

bool Covers(const v1::LifeEvent& event, absl::Time time) {
  const Spell spell = SpellOf(event);
  return spell.start <= time && time < spell.end;
}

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

SlotMask RegularSlots(const Home& home, v1::LifeEventKind kind, absl::CivilDay date) {
  SlotMask slots;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (event.kind() == kind) slots |= SlotsOfCall(home, event, date);
  }
  return slots;
}

}  // namespace

Spell SpellOf(const v1::LifeEvent& event) {
  return {FromProto(event.start_time()),
          event.has_end_time() ? FromProto(event.end_time()) : absl::InfiniteFuture()};
}

bool IsAbsence(const v1::LifeEvent& event) {
  return event.kind() == v1::LIFE_EVENT_KIND_AWAY || event.kind() == v1::LIFE_EVENT_KIND_HOSPITAL;
}

std::optional<Absence> AbsenceAt(const v1::Resident& resident, absl::Time time) {
  std::optional<Absence> absence;
  for (const v1::LifeEvent& event : resident.life_events()) {
    if (!IsAbsence(event) || !Covers(event, time)) continue;
    const absl::Time start = FromProto(event.start_time());
    if (absence && absence->start > start) continue;
    absence = {.in_hospital = event.kind() == v1::LIFE_EVENT_KIND_HOSPITAL,
               .start = start,
               .expected_return = event.has_expected_return_time()
                                      ? FromProto(event.expected_return_time())
                                      : absl::InfiniteFuture(),
               .recorded = FromProto(event.record_time())};
  }
  return absence;
}

SlotMask CareCallSlots(const Home& home, absl::CivilDay date) {
  return RegularSlots(home, v1::LIFE_EVENT_KIND_CARE_CALL, date);
}

absl::Time ExcusedUntil(const Home& home, absl::Time start) {
  const auto is_habit = [&](absl::Time time) -> bool {
    const absl::CivilSecond clock = absl::ToCivilSecond(time, home.zone);
    return RegularSlots(home, v1::LIFE_EVENT_KIND_HABIT, absl::CivilDay(clock))[SlotOf(clock)];
  };
  absl::Time until = absl::InfinitePast();
  for (absl::Time time = FloorTo(start, kSlotLength);
       time <= start + kLongestNight && (time <= start + kLeewayOfHabit || is_habit(time));
       time += kSlotLength) {
    if (is_habit(time)) until = time + kSlotLength + kLeewayOfHabit;
  }
  return until;
}

bool IsCarerThere(const Home& home, absl::Time time) {
  if (home.resident.life_events().empty()) return false;
  const absl::CivilSecond clock = absl::ToCivilSecond(time, home.zone);
  const int slot = SlotOf(clock);
  return (CareCallSlots(home, absl::CivilDay(clock)) & SlotRange(slot - kSlotsOfLateCall, slot + 1))
      .any();
}

std::string CaveatAt(const v1::Resident& resident, absl::Time time) {
  const auto has = [&](v1::LifeEventKind kind) {
    return std::ranges::any_of(resident.life_events(), [&](const v1::LifeEvent& event) {
      return event.kind() == kind && Covers(event, time);
    });
  };
  const char* other = has(v1::LIFE_EVENT_KIND_SECOND_OCCUPANT) ? "Someone else lives here"
                      : has(v1::LIFE_EVENT_KIND_PET)           ? "A pet lives here"
                      : has(v1::LIFE_EVENT_KIND_VISITORS)      ? "Visitors are here"
                                                               : nullptr;
  if (other == nullptr) return "";
  return std::string(other) +
         ", so movement may not be the resident's own: a silence can be missed, and a change may "
         "not be theirs.";
}

}  // namespace hearth
