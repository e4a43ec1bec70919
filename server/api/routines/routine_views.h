// Profiles and maps of one room's routine, as the API gives them.
#pragma once

#include "absl/status/statusor.h"
#include "hearth/v1/routine.pb.h"
#include "home/days/history.h"
#include "server/api/routines/routine_query.h"

namespace hearth::server {

// `history` covers the query's periods.
v1::RoutineProfile RoutineProfileOf(const History& history, const RoutineQuery& query);

absl::StatusOr<v1::RoutineMap> RoutineMapOf(const History& history, const RoutineQuery& query,
                                            bool with_tsne);

}  // namespace hearth::server
