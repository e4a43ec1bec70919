#include "server/derived/outdating.h"

#include <algorithm>
#include <map>

#include "base/times.h"
#include "home/devices/roles.h"
#include "home/devices/witnesses.h"
#include "home/interpreter/care_plan.h"
#include "home/interpreter/life_events.h"
#include "server/derived/version.h"

namespace hearth::server {
namespace {

// Enough for any date, and the whole then needs no allocation.
constexpr int kBytesPerDate = 3;

// Whether summaries made for `a` hold for `b`. A new sensor has no events yet.
bool SameLayout(const v1::Resident& a, const v1::Resident& b) {
  const std::vector<Witness> witnesses = WitnessesOf(a);
  return a.timezone() == b.timezone() && a.sensors_size() <= b.sensors_size() &&
         std::equal(witnesses.begin(), witnesses.end(), WitnessesOf(b).begin()) &&
         std::equal(a.sensors().begin(), a.sensors().end(), b.sensors().begin(),
                    [](const v1::Sensor& x, const v1::Sensor& y) {
                      return x.room() == y.room() && RoleOf(x) == RoleOf(y) &&
                             x.retired() == y.retired() && x.replaces() == y.replaces();
                    });
}

// From when the absences, care calls and expectations that only one of them has bear on events.
absl::Time FirstOtherPlan(const v1::Resident& a, const v1::Resident& b) {
  std::map<std::string, absl::Time> unmatched;
  const auto match = [&](const auto& item, absl::Time from) {
    const auto [place, is_new] = unmatched.emplace(item.SerializeAsString(), from);
    if (!is_new) unmatched.erase(place);
  };
  for (const v1::Resident* resident : {&a, &b}) {
    for (const v1::LifeEvent& event : resident->life_events()) {
      if (IsAbsence(event)) match(event, SpellOf(event).start);
      if (event.kind() == v1::LIFE_EVENT_KIND_CARE_CALL) {
        match(event, SpellOf(event).start - kLeadOfPlan);
      }
    }
    for (const v1::Expectation& expectation : resident->expectations()) {
      match(expectation, FromProto(expectation.start_time()) - kLeadOfPlan);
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
  const absl::Time changed = FirstOtherPlan(before.resident, after.resident);
  if (changed == absl::InfiniteFuture()) return {.results = kAllDates};
  return {OutdatedByEvents(after, changed - kSlotLength).summaries, kAllDates};
}

std::string EncodeOutdated(const Outdated& outdated) {
  std::string bytes(1, static_cast<char>(kDerivedVersion));
  const auto& [summaries, results] = outdated;
  for (const absl::CivilDay date : {summaries.first, summaries.last, results.first, results.last}) {
    const int64_t days = std::clamp(date, kAllDates.first, kAllDates.last) - kAllDates.first;
    for (int i = 0; i < kBytesPerDate; ++i) bytes.push_back(static_cast<char>(days >> (8 * i)));
  }
  return bytes;
}

Outdated DecodeOutdated(std::string_view bytes) {
  if (bytes.size() != 1 + 4 * kBytesPerDate || bytes[0] != static_cast<char>(kDerivedVersion)) {
    return {kAllDates, kAllDates};
  }
  const auto date = [&](int place) {
    int64_t days = 0;
    for (int i = kBytesPerDate; i > 0; --i) {
      days = days << 8 | static_cast<unsigned char>(bytes[place * kBytesPerDate + i]);
    }
    return kAllDates.first + days;
  };
  return {{date(0), date(1)}, {date(2), date(3)}};
}

}  // namespace hearth::server
