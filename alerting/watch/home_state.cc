#include "alerting/watch/home_state.h"

#include <algorithm>

#include "alerting/watch/home_watch.h"
#include "base/times.h"

namespace hearth::alerting {

HomeState::HomeState(const History& history, const HabitDays& days)
    : home(history.home),
      clock(home->zone, history.now - kWatchMemory),
      habits(LearnHabits(history, days)),
      seen(*home, history.now - kWatchMemory),
      sensor_habits(RecallSensors(history, days, seen)) {
  const v1::Resident& resident = home->resident;
  if (resident.has_monitoring_start_time()) {
    monitored_since = FromProto(resident.monitoring_start_time());
  }
  for (const v1::LifeEvent& event : resident.life_events()) {
    const bool in_hospital = event.kind() == v1::LIFE_EVENT_KIND_HOSPITAL;
    if (!in_hospital && event.kind() != v1::LIFE_EVENT_KIND_AWAY) continue;
    const absl::Time never = absl::InfiniteFuture();
    absences.push_back(
        {in_hospital, FromProto(event.start_time()),
         event.has_end_time() ? FromProto(event.end_time()) : never,
         event.has_expected_return_time() ? FromProto(event.expected_return_time()) : never,
         FromProto(event.record_time())});
  }
  std::ranges::sort(absences, std::ranges::greater(), &Absence::start);
}

const Absence* HomeState::AbsenceAt(absl::Time now) const {
  for (const Absence& absence : absences) {
    if (absence.start <= now && now < absence.end) return &absence;
  }
  return nullptr;
}

bool HomeState::MayBeOut() const {
  if (!seen.EndedAtDoor()) return false;
  if (home->resident.life_events().empty()) return true;
  const absl::CivilSecond door = absl::ToCivilSecond(seen.last_door, home->zone);
  return !SlotsWithCarer(*home, absl::CivilDay(door))[SlotOf(door)];
}

absl::Time HomeState::ExpectedSince(absl::Time now) const {
  absl::Time since = monitored_since;
  // A home that was heard up to the start may have been silent, or in trouble, from before it.
  if (seen.last_heard >= monitored_since - absl::Hours(1)) {
    since = std::min(since, std::max(seen.resumed, seen.events_from));
  }
  for (const Absence& absence : absences) {
    if (absence.end <= now) since = std::max(since, absence.end);
  }
  return since;
}

}  // namespace hearth::alerting
