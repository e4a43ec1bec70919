// How much of a quantity there was in each slot of a day. Charts and detectors both add these up.
#pragma once

#include <array>

#include "hearth/v1/evidence.pb.h"
#include "home/days/history.h"

namespace hearth {

struct SlotAmounts {
  std::array<float, kSlotsPerDay> amounts = {};  // Zero where unobserved.
  SlotMask observed;
};

// `day` is as for History::DayAt, and `room` an index into History::rooms or -1 for the whole home.
// Nothing is observed of a quantity that has one value a day, such as a bed time.
SlotAmounts AmountsOf(const History& history, std::ptrdiff_t day, v1::Quantity quantity, int room);

}  // namespace hearth
