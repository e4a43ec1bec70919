// The pauses of a history, as the model learns from them.
#pragma once

#include <span>
#include <vector>

#include "alerting/watch/pause_model.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Care calls count as observed: the checks see a carer's movement, so they must learn with it.
SlotMask WatchedSlots(const Home& home, const Day& day);

// Oldest first, and to the minute. Of those shorter than kPauseStep there is only a sample.
struct PastPauses {
  const std::vector<PastPause>& Of(Proof proof) const {
    return proof == Proof::kWalk ? stays : silences;
  }

  std::vector<PastPause> silences;
  std::vector<PastPause> stays;
};

// Those that began and ended on `days`, which are consecutive.
PastPauses PausesOf(const Home& home, std::span<const Day> days);

}  // namespace hearth::alerting
