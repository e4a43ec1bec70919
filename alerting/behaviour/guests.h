// Days on which the interpreter thinks that someone was staying. They are left out, and staff are
// asked whether it was right.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "alerting/behaviour/episode.h"

namespace hearth::alerting {

inline constexpr std::string_view kGuestKind = "POSSIBLE_GUEST";

// Raises or ends the question, and masks the stays, except those that staff closed as a false
// alarm. `questions` are the episodes of kGuestKind.
std::optional<EpisodeStep> LeaveOutGuests(std::span<const Episode> questions, History& history);

}  // namespace hearth::alerting
