// Serves routes over HTTP, and optionally the API: POST /api/v1/METHOD, with messages as JSON.
#pragma once

#include <memory>
#include <vector>

#include "server/api/calls/api.h"
#include "server/api/calls/listener.h"
#include "server/api/http/http_route.h"

namespace hearth::server {

class HttpServer {
 public:
  // `api` may be null.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Listener& listener, const Api* api,
                                                           std::vector<HttpRoute> routes);
  ~HttpServer();

  int port() const;

 private:
  class Engine;
  explicit HttpServer(std::unique_ptr<Engine> engine);
  std::unique_ptr<Engine> engine_;
};

}  // namespace hearth::server
