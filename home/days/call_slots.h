// The slots of a day that care calls take up.
#pragma once

#include "home/days/history.h"

namespace hearth {

// Those of the plan, and of the visits that were seen: a carer who is early or late must not pass
// for the resident.
SlotMask SlotsLeftToCarers(const Home& home, const Day& day);

// Those of the visits that were seen, and of the plan only where nothing can be told.
SlotMask SlotsWithCarers(const Home& home, const Day& day);

}  // namespace hearth
