#include "alerting/plan/changed_call.h"

#include <algorithm>

#include "base/clock_times.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {

std::optional<v1::LifeEvent> SplitChangedCall(const v1::Resident& resident,
                                              const v1::LifeEvent& before, v1::LifeEvent& after,
                                              absl::Time now) {
  const Spell held = SpellOf(before);
  const bool has_same_times =
      before.daily_start() == after.daily_start() && before.daily_end() == after.daily_end() &&
      std::ranges::equal(before.weekdays(), after.weekdays()) &&
      FromProto(before.planned_length()) == FromProto(after.planned_length());
  const absl::StatusOr<absl::Duration> clock = ParseClockTime(before.daily_start());
  const absl::StatusOr<absl::TimeZone> zone = LoadZone(resident.timezone());
  if (before.kind() != v1::LIFE_EVENT_KIND_CARE_CALL || after.kind() != before.kind() ||
      has_same_times || !clock.ok() || !zone.ok() || SpellOf(after).start != held.start ||
      held.start >= now || now - FromProto(before.record_time()) < absl::Hours(24)) {
    return std::nullopt;
  }
  // Today's call is not due twice.
  const absl::Time tomorrow = absl::FromCivil(absl::ToCivilDay(now, *zone) + 1, *zone);
  const absl::Time start = NextOnTheClock(*clock, now, *zone) < tomorrow ? now : tomorrow;
  if (std::min(held.end, SpellOf(after).end) <= start) return std::nullopt;
  *after.mutable_start_time() = ToProto(start);
  *after.mutable_record_time() = ToProto(now);
  v1::LifeEvent past = before;
  *past.mutable_end_time() = ToProto(start);
  return past;
}

}  // namespace hearth::alerting
