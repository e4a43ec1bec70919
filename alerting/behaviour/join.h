// Shifts about the same change join one episode, and a different change gets its own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "alerting/behaviour/episode.h"
#include "alerting/behaviour/scan.h"

namespace hearth::alerting {

// A shift that a plain measure bears out.
struct Sign {
  Shift shift;
  ChangeName name;
  std::string remark = {};  // A sentence to add to the measure's own.
};

// Today's signs of one change, the leading one first.
struct SignsOfChange {
  const Episode* episode = nullptr;  // Null for a new change.
  std::vector<Sign> signs;
};

// A sign with a strength under 1 can explain others, and makes no change alone.
std::vector<SignsOfChange> JoinSigns(const History& history, std::vector<Sign> signs,
                                     std::span<const Episode> episodes);

// A RAISED step for a new change, and SEEN_AGAIN when a detector first finds one that is known.
std::vector<EpisodeStep> StepsOf(const History& history, const SignsOfChange& change);

}  // namespace hearth::alerting
