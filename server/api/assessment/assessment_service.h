#pragma once

#include "server/api/calls/api.h"
#include "server/derived/cohorts/peers.h"
#include "server/records/people/conclusions_book.h"

namespace hearth::server {

void AddAssessmentService(Api& api, const Clock& clock, const Residents& residents,
                          DaySummaries& summaries, const PeerFinder& peers, ConclusionsBook& book);

}  // namespace hearth::server
