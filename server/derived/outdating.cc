#include "server/derived/outdating.h"

#include <algorithm>
#include <map>

#include "home/devices/roles.h"
#include "home/devices/witnesses.h"
#include "home/interpreter/life_events.h"

namespace hearth::server {
namespace {

// Whether summaries made for `a` hold for `b`. A new sensor has no events yet.
bool SameLayout(const v1::Resident& a, const v1::Resident& b) {
  const std::vector<Witness> witnesses = WitnessesOf(a);
  return a.timezone() == b.timezone() && a.sensors_size() <= b.sensors_size() &&
         std::equal(witnesses.begin(), witnesses.end(), WitnessesOf(b).begin()) &&
         std::equal(a.sensors().begin(), a.sensors().end(), b.sensors().begin(),
                    [](const v1::Sensor& x, const v1::Sensor& y) {
                      return x.room() == y.room() && RoleOf(x) == RoleOf(y) &&
                             x.retired() == y.retired();
                    });
}

// The earliest start of the absences and care calls that only one of them has.
absl::Time FirstOtherLifeEvent(const v1::Resident& a, const v1::Resident& b) {
  std::map<std::string, absl::Time> unmatched;
  for (const v1::Resident* resident : {&a, &b}) {
    for (const v1::LifeEvent& event : resident->life_events()) {
      if (!IsAbsence(event) && event.kind() != v1::LIFE_EVENT_KIND_CARE_CALL) continue;
      const auto [place, is_new] =
          unmatched.emplace(event.SerializeAsString(), SpellOf(event).start);
      if (!is_new) unmatched.erase(place);
    }
  }
  absl::Time first = absl::InfiniteFuture();
  for (const auto& [event, start] : unmatched) first = std::min(first, start);
  return first;
}

}  // namespace

absl::CivilDay LastFinalDate(const Home& home, absl::Time known_until) {
  const absl::CivilDay date = home.DateOf(known_until);
  return date - (known_until >= home.MorningOf(date) ? 1 : 2);
}

Outdated OutdatedByEvents(const Home& home, absl::Time earliest) {
  const Dates later = {LastFinalDate(home, earliest) + 1, kAllDates.last};
  return {later, later};
}

Outdated OutdatedByEdit(const Home& before, const Home& after) {
  if (!SameLayout(before.resident, after.resident)) return {kAllDates, kAllDates};
  const absl::Time changed = FirstOtherLifeEvent(before.resident, after.resident);
  if (changed == absl::InfiniteFuture()) return {.results = kAllDates};
  return {OutdatedByEvents(after, changed - kSlotLength).summaries, kAllDates};
}

}  // namespace hearth::server
