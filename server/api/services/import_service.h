// The handlers of hearth.v1.ImportService.
#pragma once

#include "server/api/calls/api.h"
#include "server/engine/ingest/ingest.h"

namespace hearth::server {

void AddImportService(Api& api, const Residents& residents, const EventLog& events,
                      const ImportLog& imports, Ingest& ingest);

}  // namespace hearth::server
