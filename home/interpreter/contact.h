// Whether a home is heard, and which gaps in its data are outages.
#pragma once

#include "absl/time/time.h"
#include "home/devices/home.h"

namespace hearth {

// The rhythm of one source's heartbeats, over the last day or two.
struct Pulse {
  void Beat(absl::Time time);
  // Leaves out the gap before the next beat, which was an outage.
  void Interrupt() { last = absl::InfinitePast(); }

  struct Gaps {
    int count = 0;
    absl::Duration longest;
    absl::Duration second_longest;
  };

  // The longest usual gap. Infinite until there have been a few beats.
  absl::Duration interval = absl::InfiniteDuration();
  absl::Time last = absl::InfinitePast();
  absl::Time newer_since = absl::InfinitePast();
  Gaps newer;
  Gaps older;
};

struct Contact {
  bool HasPulse() const { return offline_after < absl::InfiniteDuration(); }
  // Whether to have heard nothing from `last_heard` until `time` is an outage. Without heartbeats
  // an outage looks like a silence, so only one that no night or outing could be is taken for it.
  bool IsOutageUntil(absl::Time time, absl::TimeZone zone, bool may_be_out) const;
  // Takes any event, and returns whether it ends an outage.
  bool Hear(const Event& event, absl::TimeZone zone, bool may_be_out);
  // Takes a heartbeat after Hear, with the pulse of its source.
  void Beat(const Event& event, Pulse& pulse);

  // Of any event from any source.
  absl::Time first_heard = absl::InfinitePast();
  absl::Time last_heard = absl::InfinitePast();
  // When data began, or last began again after an outage.
  absl::Time resumed = absl::InfinitePast();
  // Heartbeats make a gap this long an outage. Infinite in a home without them.
  absl::Duration offline_after = absl::InfiniteDuration();

  Pulse hub_pulse;
  // The source with the quickest pulse, which `offline_after` follows.
  int lifeline = -1;
  absl::Time lifeline_beat = absl::InfinitePast();
};

}  // namespace hearth
