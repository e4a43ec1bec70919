// The one access check, for gRPC and HTTP alike: the token, its quota, its role, and the residents
// that the request names. It also keeps the audit trail. Thread-safe.
#pragma once

#include "server/api/access/quotas.h"
#include "server/api/calls/api.h"
#include "server/records/alert_book.h"
#include "server/records/audit_trail.h"
#include "server/records/family/family_book.h"
#include "server/records/residents.h"
#include "server/records/sessions.h"

namespace hearth::server {

class AuditedAccess : public AccessCheck {
 public:
  AuditedAccess(const Residents& residents, const AlertBook& alerts, const Sessions& sessions,
                const FamilyBook& families, AuditTrail& audit)
      : residents_(residents),
        alerts_(alerts),
        sessions_(sessions),
        families_(families),
        audit_(audit) {}

  absl::StatusOr<Caller> Authenticate(std::string_view token) const override {
    return FamilyBook::IsFamilySecret(token) ? families_.Authenticate(token)
                                             : sessions_.Authenticate(token);
  }
  absl::StatusOr<std::unique_ptr<Permit>> Admit(const google::protobuf::MethodDescriptor& method,
                                                std::string_view token) override;

 private:
  class AuditedPermit;

  const Residents& residents_;
  const AlertBook& alerts_;
  const Sessions& sessions_;
  const FamilyBook& families_;
  AuditTrail& audit_;
  Quotas quotas_;
};

}  // namespace hearth::server
