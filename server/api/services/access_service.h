#pragma once

#include "server/api/calls/api.h"
#include "server/api/sign_in/sign_ins.h"
#include "server/records/people/directory.h"
#include "server/records/residents.h"

namespace hearth::server {

void AddAccessService(Api& api, Tokens& tokens, SignIns& sign_ins, const Residents& residents,
                      const Directory& directory);

}  // namespace hearth::server
