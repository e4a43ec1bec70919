// The dashboard's part of the HTTP server: its files, and POST /upload.
#pragma once

#include <vector>

#include "server/api/http/http_route.h"
#include "server/app/server.h"

namespace hearth {

std::vector<server::HttpRoute> DashboardRoutes(const server::Server& server);

}  // namespace hearth
