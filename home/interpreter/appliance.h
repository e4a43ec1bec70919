// When an appliance is in use, from the watts that it draws or from its switching on and off.
#pragma once

#include "home/devices/home.h"

namespace hearth {

// A thermostat switches an oven or a keep-warm kettle on again within this long. Someone who does
// so by hand has been seen a moment ago anyway.
inline constexpr absl::Duration kSameUseWithin = absl::Minutes(30);

struct Appliance {
  // Takes each of its events, and returns what that is to the resident: kActive only when a use
  // begins, kInactive when it stops drawing, and kReading for all else but a heartbeat.
  Value Read(const Event& event, bool is_cooker);

  bool IsInUse(absl::Time now) const { return draws || now - stopped < kSameUseWithin; }

  bool draws = false;
  // Once there are watts, "on" and "off" are only the plug's relay.
  bool has_meter = false;
  absl::Time use_start = absl::InfinitePast();
  absl::Time stopped = absl::InfinitePast();
  float standby_watts = 0;
  // Since it last began to draw: the time, and the lowest reading.
  absl::Time draw_start = absl::InfinitePast();
  float least_watts = 0;
};

}  // namespace hearth
