// What the interpreter has made of a run of events. Day summaries are written from it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "home/devices/home.h"

namespace hearth {

struct Spell {
  absl::Time start = absl::InfinitePast();
  absl::Time end = absl::InfinitePast();  // Infinitely far ahead while it lasts.
};

// A time in which the home or one room could not be seen. It is often known only afterwards.
struct Blindness {
  Spell spell;
  std::string_view room;  // Empty for an outage of the whole home. Belongs to the Home.
};

inline int32_t WholeSeconds(absl::Duration length) {
  return static_cast<int32_t>(std::min<int64_t>(absl::ToInt64Seconds(length), INT32_MAX));
}

// A day may have millions, so they are kept small.
struct Report {
  Event event;
  // For a movement, the pause that it began, packed.
  uint32_t pause = 0;
  // For an end, the time since the activation that it follows.
  int32_t seconds_on = 0;
  // Whether it is believed to be a person's. That may be taken back for a few hours.
  bool is_movement = false;
  // Whether a bed was occupied from the report before until this one.
  bool was_in_bed = false;
};

// Each list is in the order in which its entries became known.
struct Journal {
  std::vector<Report> reports;
  std::vector<Spell> outings;
  std::vector<absl::Time> risings;
  std::vector<Blindness> blindness;  // Only what is over.
};

}  // namespace hearth
