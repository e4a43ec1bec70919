// Kinds of cluster and their changes, in a carer's words.
#pragma once

#include <string>

#include "alerting/behaviour/routines/room_history.h"
#include "analytics/routines/cluster_kinds.h"

namespace hearth::alerting {

// "In the kitchen for 12 minutes or more around 18:00"
std::string KindWords(const RoomHistory& history, const analytics::ClusterKind& kind);

// "In the kitchen around 18:00 on 2 of the last 14 days; usually 9 days in 10."
// `days_spanned` counts the recent days, observed or not.
std::string ChangeSentence(const RoomHistory& history, const analytics::KindChange& change,
                           int days_spanned);

// "About 25 minutes around 18:00"
std::string BlobLabel(const analytics::ClusterPortrait& portrait);

// "On 2 of 14 days; before, on 76 of 84."
std::string ShiftSentence(const analytics::CountShift& shift);

}  // namespace hearth::alerting
