// Keeps a node from answering or sending while another may have taken the record over.
#pragma once

#include <memory>

#include "server/api/calls/api.h"
#include "server/api/http/http_route.h"
#include "server/engine/channels/transport.h"
#include "server/storage/store.h"

namespace hearth::server {

// Refuses calls, and ends streams, while the lease is in doubt.
class FencedAccess : public AccessCheck {
 public:
  FencedAccess(const Store& store, AccessCheck& inner) : store_(store), inner_(inner) {}

  absl::StatusOr<Caller> Authenticate(std::string_view token) const override;
  absl::StatusOr<std::unique_ptr<Permit>> Admit(const google::protobuf::MethodDescriptor& method,
                                                std::string_view token) override;

 private:
  const Store& store_;
  AccessCheck& inner_;
};

HttpRoute Fenced(const Store& store, HttpRoute route);

// A transfer waits until the lease holds again, and fails if it is lost.
Sender Fenced(const Store& store, Sender send);

}  // namespace hearth::server
