// What the interpreter has made of a run of events. Day summaries are written from it.
#pragma once

#include <string_view>
#include <vector>

#include "home/devices/home.h"
#include "home/interpreter/pause.h"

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

struct Report {
  Event event;
  // Whether it is believed to be a person's. That may be taken back for a few hours.
  bool is_movement = false;
  // For a movement, the pause that it began.
  Pause pause;
  // For an end, the time since the activation that it follows.
  absl::Duration was_on;
};

// Each list is in the order in which its entries became known.
struct Journal {
  std::vector<Report> reports;
  std::vector<Spell> outings;
  std::vector<absl::Time> risings;
  std::vector<Blindness> blindness;  // Only what is over.
};

}  // namespace hearth
