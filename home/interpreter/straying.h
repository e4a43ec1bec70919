// Follows firings from room to room, to find a sensor that fires where the resident is not.
#pragma once

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

// Takes each firing that is neither chatter nor a tick, and keeps every sensor's Straying up to
// date.
void WatchForStraying(int sensor, absl::Time time, HomeState& home, Journal* journal);

}  // namespace hearth
