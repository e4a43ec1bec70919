#pragma once

#include "server/api/access/sessions.h"
#include "server/api/calls/api.h"
#include "server/records/residents.h"

namespace hearth::server {

void AddAccessService(Api& api, Tokens& tokens, Sessions& sessions, const Residents& residents);

}  // namespace hearth::server
