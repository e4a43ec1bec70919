// What becomes of an episode that lasts: it worsens, it passes, or it is accepted.
#pragma once

#include <optional>

#include "alerting/behaviour/episode.h"

namespace hearth::alerting {

// Follows an episode in the plain measure that people were shown, against its frozen baseline.
std::optional<EpisodeStep> FollowEpisode(const History& history, const Episode& episode);

}  // namespace hearth::alerting
