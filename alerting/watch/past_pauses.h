// The pauses of a history, as the model learns from them.
#pragma once

#include <span>
#include <vector>

#include "alerting/watch/pause_model.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Care calls count as observed: the checks see a carer's movement, so they must learn with it.
SlotMask WatchedSlots(const Home& home, const Day& day);

// Those that began and ended on `days`, which are consecutive, oldest first. To the minute.
std::vector<PastPause> PausesOf(const Home& home, std::span<const Day> days, Proof proof);

}  // namespace hearth::alerting
