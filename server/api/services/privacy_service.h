#pragma once

#include "server/api/calls/api.h"
#include "server/engine/privacy/erasure.h"

namespace hearth::server {

void AddPrivacyService(Api& api, Backend& backend, const Tokens& tokens, const AuditTrail& audit,
                       Erasure& erasure);

}  // namespace hearth::server
