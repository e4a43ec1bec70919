// Reads what the .proto files declare about access, with the options of options.proto.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/options.pb.h"

namespace hearth::server {

v1::Permission PermissionFor(const google::protobuf::MethodDescriptor& method);
bool OnlyReads(const google::protobuf::MethodDescriptor& method);
bool Holds(v1::Role role, v1::Permission permission);

// Fails unless the method declares its permission, and all text in its request what it names.
absl::Status CheckDeclared(const google::protobuf::MethodDescriptor& method);

// What a message names, at any depth.
struct Mentions {
  std::vector<std::string> residents;
  std::vector<std::string> alerts;
  std::vector<std::string> tokens;
};

Mentions MentionsIn(const google::protobuf::Message& message);

}  // namespace hearth::server
