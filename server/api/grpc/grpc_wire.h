// Tokens, messages and statuses, to and from gRPC's forms.
#pragma once

#include <grpcpp/grpcpp.h>

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace hearth::server {

std::string TokenOf(const grpc::ServerContextBase& context);

// Fails too if `bytes` holds no message at all.
absl::Status Deserialize(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
grpc::ByteBuffer Serialize(const google::protobuf::Message& response);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace hearth::server
