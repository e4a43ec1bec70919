#pragma once

#include "server/api/calls/api.h"
#include "server/engine/alerts/alert_desk.h"

namespace hearth::server {

void AddAlertService(Api& api, const Clock& clock, const Residents& residents,
                     const AlertBook& alerts, AlertDesk& desk);

}  // namespace hearth::server
