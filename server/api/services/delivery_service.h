#pragma once

#include "server/api/calls/api.h"
#include "server/engine/delivery/outbox.h"

namespace hearth::server {

void AddDeliveryService(Api& api, Outbox& outbox, const StaffBook& staff);

}  // namespace hearth::server
