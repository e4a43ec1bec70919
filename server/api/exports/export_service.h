#pragma once

#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"
#include "server/records/alert_book.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddExportService(Api& api, const Clock& clock, const Residents& residents,
                      const Directory& directory, DaySummaries& summaries, const AlertBook& alerts);

}  // namespace hearth::server
