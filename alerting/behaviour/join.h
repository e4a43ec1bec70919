// Findings about the same change join one episode, and a different change gets its own.
#pragma once

#include <span>
#include <vector>

#include "alerting/behaviour/episode.h"
#include "alerting/episodes/finding.h"

namespace hearth::alerting {

// A RAISED step for each new change, led by its strongest finding, and a SEEN_AGAIN step when a
// detector first finds a change that is known. Every finding has evidence. One with a strength
// under 1 can explain others, and raises nothing alone.
std::vector<EpisodeStep> JoinFindings(const History& history, std::vector<Finding> findings,
                                      std::span<const Episode> episodes);

}  // namespace hearth::alerting
