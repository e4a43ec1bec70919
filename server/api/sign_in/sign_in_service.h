#pragma once

#include "server/api/calls/api.h"
#include "server/api/sign_in/sign_ins.h"

namespace hearth::server {

void AddSignInService(Api& api, const Clock& clock, Tokens& tokens, Sessions& sessions,
                      SignIns& sign_ins);

}  // namespace hearth::server
