// What the updates of records share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/field_mask.pb.h"
#include "google/protobuf/message.h"
#include "server/records/changes.h"

namespace hearth::server {

// ABORTED if `given` is set and is not `stored`. A record that does not exist yet has "0".
absl::Status CheckEtag(std::string_view what, const std::string& given, const std::string& stored);

// Replaces the fields that the mask names, or with an empty mask, those of `allowed` that are set.
absl::Status CopyMasked(const google::protobuf::Message& from, google::protobuf::FieldMask mask,
                        const std::vector<std::string>& allowed, google::protobuf::Message& to);

// Says whose record changed, which the audit trail cannot tell from the request:
// "staff[Jo].mobile".
void NameChanges(std::string_view list, std::string_view name, Changes& changes);

}  // namespace hearth::server
