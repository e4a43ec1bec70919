// What a request about routines asks for, checked and with its defaults filled in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "alerting/behaviour/routines/room_history.h"
#include "hearth/v1/routine.pb.h"
#include "server/derived/day_summaries.h"

namespace hearth::server {

struct RoutineQuery {
  HomePtr home;
  std::string room;  // As the home spells it. Empty to have one chosen.
  int weekday = 0;
  std::vector<alerting::DateSpan> periods;  // At least one. The first is the baseline.

  // From the earliest date to the latest.
  alerting::DateSpan Span() const;
};

absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::GetRoutineMapRequest& request);
absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::CompareRoutinesRequest& request);
absl::StatusOr<RoutineQuery> ReadRoutineQuery(const Residents& residents,
                                              const DaySummaries& summaries,
                                              const v1::GetRoutineProfileRequest& request);

// From `start_date` to `last`, or without one the `usual_days` up to `last`.
absl::StatusOr<alerting::DateSpan> SpanUpTo(absl::CivilDay last, std::string_view start_date,
                                            int usual_days);

}  // namespace hearth::server
