// Serves the API over gRPC, with health and reflection.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/api/calls/api.h"
#include "server/api/calls/listener.h"

namespace grpc {
class Channel;
}

namespace hearth::server {

class GrpcServer {
 public:
  // Without a listener it serves only InProcessChannel.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Api& api,
                                                           const std::optional<Listener>& listener);
  // Gives running calls a moment to finish, then cancels them.
  ~GrpcServer();

  int port() const;
  // What the health service answers. It starts as true.
  void SetServing(bool serving);
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

 private:
  struct Parts;
  explicit GrpcServer(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

// Those of every service, whether or not an Api has a handler for them.
std::vector<const google::protobuf::MethodDescriptor*> DeclaredMethods();

}  // namespace hearth::server
