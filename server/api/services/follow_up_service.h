#pragma once

#include "server/api/calls/api.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/people/staff_book.h"

namespace hearth::server {

void AddFollowUpService(Api& api, const Clock& clock, const Residents& residents,
                        const StaffBook& staff, const AlertBook& alerts, AlertDesk& desk);

}  // namespace hearth::server
