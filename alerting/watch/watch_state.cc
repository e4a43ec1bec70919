#include "alerting/watch/watch_state.h"

#include <algorithm>

#include "base/times.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {

absl::Time ExpectedSince(const Home& home, const Contact& contact, absl::Time now) {
  const v1::Resident& resident = home.resident;
  absl::Time since = resident.has_monitoring_start_time()
                         ? FromProto(resident.monitoring_start_time())
                         : absl::InfinitePast();
  // A home that was heard up to the start may have been silent, or in trouble, from before it.
  if (contact.last_heard >= since - absl::Hours(1)) since = std::min(since, contact.resumed);
  for (const v1::LifeEvent& event : resident.life_events()) {
    const absl::Time end = SpellOf(event).end;
    if (IsAbsence(event) && end <= now) since = std::max(since, end);
  }
  return since;
}

}  // namespace hearth::alerting
