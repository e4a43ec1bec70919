// How two versions of a record differ, as the audit trail shows it.
#pragma once

#include <string>
#include <vector>

#include "google/protobuf/message.h"

namespace hearth::server {

// See AuditChange in privacy.proto.
struct FieldChange {
  std::string field;
  std::string old_value;
  std::string new_value;
};
using Changes = std::vector<FieldChange>;

// The two are of one type, which must hold no secret. Etags are left out.
Changes ChangesBetween(const google::protobuf::Message& before,
                       const google::protobuf::Message& after);

// Says that a secret was set, replaced or removed, and no more.
FieldChange ChangeOfSecret(std::string field, bool was_set, bool is_set);

}  // namespace hearth::server
