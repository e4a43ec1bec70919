#pragma once

#include "server/access/sessions.h"
#include "server/api/api.h"
#include "server/residents/residents.h"

namespace hearth::server {

void AddAccessService(Api& api, Tokens& tokens, Sessions& sessions, const Residents& residents);

}  // namespace hearth::server
