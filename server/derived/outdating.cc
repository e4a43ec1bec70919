#include "server/derived/outdating.h"

#include <algorithm>

#include "home/days/summarize.h"

namespace hearth::server {
namespace {

// Whether summaries made for `a` hold for `b`. A new sensor has no events yet.
bool SameLayout(const v1::Resident& a, const v1::Resident& b) {
  return a.timezone() == b.timezone() &&
         std::equal(a.sensors().begin(), a.sensors().end(), b.sensors().begin(),
                    [](const v1::Sensor& x, const v1::Sensor& y) {
                      return x.room() == y.room() && x.kind() == y.kind();
                    });
}

}  // namespace

absl::CivilDay LastFinalDate(const Home& home, absl::Time known_until) {
  const absl::CivilDay date = home.DateOf(known_until);
  return date - (known_until >= home.MorningOf(date) ? 1 : 2);
}

Outdated OutdatedByEvents(const Home& home, absl::Time earliest, absl::Time latest) {
  const absl::CivilDay first = LastFinalDate(home, earliest) + 1;
  return {.summaries = {first, home.DateOf(latest + kSummaryLead)},
          .results = {first, kAllDates.last}};
}

Outdated OutdatedByEdit(const Home& before, const Home& after) {
  return {.summaries = SameLayout(before.resident, after.resident) ? Dates() : kAllDates,
          .results = kAllDates};
}

}  // namespace hearth::server
