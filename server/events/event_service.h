#pragma once

#include "server/api/api.h"
#include "server/events/ingest.h"

namespace hearth::server {

void AddEventService(Api& api, Backend& backend, Ingest& ingest);

}  // namespace hearth::server
