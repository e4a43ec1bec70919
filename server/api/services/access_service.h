#pragma once

#include "server/api/access/sessions.h"
#include "server/api/calls/api.h"
#include "server/records/people/directory.h"
#include "server/records/residents.h"

namespace hearth::server {

void AddAccessService(Api& api, Tokens& tokens, Sessions& sessions, const Residents& residents,
                      const Directory& directory);

}  // namespace hearth::server
