#pragma once

#include "server/access/tokens.h"
#include "server/api/api.h"
#include "server/residents/residents.h"

namespace hearth::server {

void AddAccessService(Api& api, Tokens& tokens, const Residents& residents);

}  // namespace hearth::server
