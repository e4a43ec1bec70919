// What a new event or an edit makes untrue, of all that is derived from a resident's record.
#pragma once

#include <string>
#include <string_view>

#include "absl/time/civil_time.h"
#include "home/devices/home.h"

namespace hearth::server {

// From `first` to `last`, and by default none.
struct Dates {
  absl::CivilDay first = absl::CivilDay(1);
  absl::CivilDay last = absl::CivilDay(0);

  bool empty() const { return first > last; }
};

inline constexpr Dates kAllDates = {absl::CivilDay(0), absl::CivilDay(9999)};

struct Outdated {
  Dates summaries;
  Dates results;  // By the last date that each has read.
};

// The latest date whose summary can no longer change but by a late event.
absl::CivilDay LastFinalDate(const Home& home, absl::Time known_until);

// The interpreter works forward, so a change outdates every later day.
Outdated OutdatedByEvents(const Home& home, absl::Time earliest);
Outdated OutdatedByEdit(const Home& before, const Home& after);

// For Batch::Outdating::what. What another version of this code wrote reads as everything.
std::string EncodeOutdated(const Outdated& outdated);
Outdated DecodeOutdated(std::string_view bytes);

}  // namespace hearth::server
