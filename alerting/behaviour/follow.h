// What becomes of an episode that lasts: it worsens, it passes, or it is accepted.
#pragma once

#include <optional>
#include <span>

#include "alerting/behaviour/episode.h"
#include "alerting/episodes/finding.h"

namespace hearth::alerting {

// Follows an episode in the series that raised it, against its frozen reference.
std::optional<EpisodeStep> FollowInSeries(const History& history, const Episode& episode,
                                          const Series& series);

// For a detector that keeps its own baseline: the history with the episode's older days masked, so
// that the baseline stays as it was.
History FreezeBaseline(History history, const Episode& episode);

// Follows an episode by what its detector finds in that history. `unconfirmed_days` counts the
// observed days in a row on which it found nothing, and is kept until tomorrow.
std::optional<EpisodeStep> FollowInFindings(const History& history, const Episode& episode,
                                            std::span<const Finding> findings,
                                            int& unconfirmed_days);

// Ends an episode that has lasted for weeks, or whose home the resident has left for another.
std::optional<EpisodeStep> EndByTime(const History& history, const Episode& episode);

}  // namespace hearth::alerting
