#pragma once

#include "server/api/api.h"
#include "server/privacy/erasure.h"

namespace hearth::server {

void AddPrivacyService(Api& api, Backend& backend, const Tokens& tokens, const AuditTrail& audit,
                       Erasure& erasure);

}  // namespace hearth::server
