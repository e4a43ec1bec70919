// The ways in which a sensor shows that it fires by itself, and not because someone moves.
#pragma once

#include <array>
#include <cstdint>

#include "absl/time/time.h"

namespace hearth {

// Firing on and on, for longer than any person keeps moving. None of it is believed.
struct Chatter {
  void Fire(absl::Time time);
  bool Lasts(absl::Time now) const;

  // Of the latest run of firings that follow one another closely or evenly.
  absl::Time start = absl::InfinitePast();
  absl::Time last = absl::InfinitePast();
  absl::Duration last_gap;
  int firings = 0;
  bool found = false;
};

// Firing at a fixed pace, as when a status report repeats "motion". The ticks are not believed, and
// the firings between them are.
struct Clockwork {
  // Returns whether the firing is a tick. A lone one has no other just before it.
  bool Fire(absl::Time time, bool is_lone);
  // Whether ticks keep coming, and whether they have done so through a day and a night.
  bool Ticks(absl::Time now) const;
  bool Lasts(absl::Time now) const;
  // The latest lone firing that was no tick.
  absl::Time LastOtherFiring() const;

  absl::Duration pace;  // Zero until ticks are found.
  absl::Time first_tick = absl::InfinitePast();
  absl::Time last_tick = absl::InfinitePast();
  // The latest lone firings, newest first, in seconds since 1970.
  std::array<uint32_t, 20> lone{};
};

// How far back Straying::StraysAroundTheClock looks.
inline constexpr absl::Duration kWeekOfStraying = absl::Hours(7 * 24);

// Firing where the resident has not walked to. Only the firings that follow a walk are believed.
struct Straying {
  // Takes a firing that no walk led to or from.
  void Stray(absl::Time time);
  // Takes each hour in which the resident was known to be about.
  void EndHour(absl::Time end);
  // Takes each stay of firings in the sensor's room that the sensor began.
  void EndStay(absl::Time end, bool had_walk);
  // Whether it has lately strayed far more than it used to.
  bool StraysMore() const;
  // Whether it has strayed by day and by night for a week, whatever it used to do.
  bool StraysAroundTheClock(absl::Time now) const;

  bool found = false;
  absl::Time since = absl::InfinitePast();  // When the evidence began to mount.
  bool strayed_this_hour = false;
  // The log-likelihood ratio of the hours since then, as in a CUSUM chart.
  float evidence = 0;
  // The share of its ordinary hours with a stray firing, and the hours that this rests on.
  float usual_share = 0;
  int hours = 0;
  // One bit for each of the latest stays, newest lowest.
  uint64_t stays_with_walk = 0;
  uint64_t stays_without = 0;
  // One bit for each three hours up to `last_stray`, set if it strayed in them.
  uint64_t stray_watches = 0;
  absl::Time last_stray = absl::UnixEpoch();
};

}  // namespace hearth
