#include "alerting/safety/habit_offer.h"

#include "base/clock.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/night.h"

namespace hearth::alerting {

void OfferHabit(const Home& home, absl::Time now, v1::Alert& alert) {
  constexpr absl::Duration kRounding = absl::Minutes(30);
  if (alert.outcome() != v1::ALERT_OUTCOME_EXPECTED || !alert.has_since()) return;
  const absl::Time start = FloorTo(FromProto(alert.since()), kRounding);
  const absl::Time end =
      FloorTo(alert.has_ended_at() ? FromProto(alert.ended_at()) : now, kRounding) + kRounding;
  // Anything longer is time away. A habit that was recorded since shows on the same day next week.
  const absl::Duration ahead = absl::Ceil(now - start, absl::Hours(7 * 24));
  if (end - start > kLongestNight ||
      ExcusedUntil(home, start + ahead) >= FromProto(alert.raised_at()) + ahead) {
    return;
  }
  v1::LifeEvent& habit = *alert.mutable_suggested_habit();
  habit.set_kind(v1::LIFE_EVENT_KIND_HABIT);
  habit.set_daily_start(absl::FormatTime("%H:%M", start, home.zone));
  habit.set_daily_end(absl::FormatTime("%H:%M", end, home.zone));
  habit.add_weekdays(static_cast<int>(absl::GetWeekday(home.DateOf(start))) + 1);
}

}  // namespace hearth::alerting
