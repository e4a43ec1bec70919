#pragma once

#include "server/api/calls/api.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/people/directory.h"

namespace hearth::server {

void AddAlertService(Api& api, const Clock& clock, const Residents& residents,
                     const AlertBook& alerts, AlertDesk& desk, const Directory& directory);

}  // namespace hearth::server
