// Profiles and maps of one room's routine, as the API gives them.
#pragma once

#include "absl/status/statusor.h"
#include "alerting/history/history.h"
#include "hearth/v1/routine.pb.h"
#include "server/routines/routine_query.h"

namespace hearth::server {

// `history` covers the query's periods.
v1::RoutineProfile RoutineProfileOf(const alerting::History& history, const RoutineQuery& query);

absl::StatusOr<v1::RoutineMap> RoutineMapOf(const alerting::History& history,
                                            const RoutineQuery& query, bool with_tsne);

}  // namespace hearth::server
