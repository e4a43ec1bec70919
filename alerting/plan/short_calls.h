// Care calls that have grown short, which takes days to see.
#pragma once

#include <optional>
#include <span>

#include "alerting/episodes/finding.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Part of the daily evaluation. `episodes` include the resident's alerts that last.
std::optional<EpisodeStep> EvaluateCallLengths(const History& history,
                                               std::span<const v1::Alert> episodes);

}  // namespace hearth::alerting
