// How a detector's steps change an alert.
#pragma once

#include "absl/time/time.h"
#include "alerting/episodes/finding.h"

namespace hearth::alerting {

// Open, acknowledged or snoozed: someone still has to deal with it.
bool IsActive(v1::AlertState state);

// Whether people are told of such an entry: raised, worsened or returned.
bool IsNews(v1::AlertEntryKind kind);

v1::AlertEntry& AddEntry(v1::Alert& alert, v1::AlertEntryKind kind, absl::Time now,
                         const std::string& text);

// RAISED fills an empty alert. A step on an episode that has ended changes nothing, and neither
// does ENDED on an alarm, which only a person can end.
void TakeStep(const EpisodeStep& step, absl::Time now, v1::Alert& alert);

}  // namespace hearth::alerting
