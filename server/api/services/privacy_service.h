#pragma once

#include "server/api/calls/api.h"
#include "server/derived/day_summaries.h"
#include "server/engine/privacy/erasure.h"
#include "server/records/import_log.h"
#include "server/records/people/details_book.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddPrivacyService(Api& api, const Store& store, const Residents& residents,
                       const DetailsBook& details, const EventLog& events, const ImportLog& imports,
                       DaySummaries& summaries, const AlertBook& alerts, const Tokens& tokens,
                       const AuditTrail& audit, Erasure& erasure, const Directory& directory);

}  // namespace hearth::server
