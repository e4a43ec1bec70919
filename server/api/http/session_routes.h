#pragma once

#include <vector>

#include "server/api/access/sessions.h"
#include "server/api/http/http_route.h"
#include "server/records/audit_trail.h"

namespace hearth::server {

// POST /session, with {"name", "password"} or {"token"}, and POST /session/end.
std::vector<HttpRoute> SessionRoutes(const Tokens& tokens, Sessions& sessions, AuditTrail& audit);

}  // namespace hearth::server
