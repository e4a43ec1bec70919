// The one access check, for gRPC and HTTP alike: the token, its quota, its role, and the residents
// that the request names. It also keeps the audit trail. Thread-safe.
#pragma once

#include "server/api/access/quotas.h"
#include "server/api/access/sessions.h"
#include "server/api/calls/api.h"
#include "server/app/backend.h"
#include "server/records/audit_trail.h"

namespace hearth::server {

class Gate : public AccessCheck {
 public:
  Gate(const Backend& backend, const Sessions& sessions, AuditTrail& audit)
      : backend_(backend), sessions_(sessions), audit_(audit) {}

  absl::StatusOr<Caller> Authenticate(std::string_view token) const override {
    return sessions_.Authenticate(token);
  }
  absl::StatusOr<std::unique_ptr<Pass>> Admit(const google::protobuf::MethodDescriptor& method,
                                              std::string_view token) override;

 private:
  class AuditedPass;

  const Backend& backend_;
  const Sessions& sessions_;
  AuditTrail& audit_;
  Quotas quotas_;
};

}  // namespace hearth::server
