#include "server/api/grpc/grpc_wire.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <stdexcept>

#include "base/status_macros.h"
#include "server/api/calls/listener.h"
#include "server/api/calls/request_size.h"

namespace hearth::server {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::Message>;

}  // namespace

std::string TokenOf(const grpc::ServerContextBase& context) {
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end()) return "";
  return TokenIn({header->second.data(), header->second.size()});
}

absl::Status Deserialize(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  std::optional<size_t> most_values = bytes.Length();  // A value takes at least a byte.
  if (most_values > kMostRequestValues) {
    grpc::ProtoBufferReader reader(&bytes);
    most_values = CountValuesOnWire(reader, bytes.Length(), *request.GetDescriptor());
  }
  if (most_values) {
    RETURN_IF_ERROR(CheckValueCount(*most_values));
    if (bytes.Valid() && Codec::Deserialize(&bytes, &request).ok()) return absl::OkStatus();
  }
  return absl::InvalidArgumentError("the request is not a " + request.GetDescriptor()->name() +
                                    " with its text in UTF-8");
}

grpc::ByteBuffer Serialize(const google::protobuf::Message& response) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  const grpc::Status status = Codec::Serialize(response, &bytes, &owned);
  if (!status.ok()) throw std::length_error(status.error_message());
  return bytes;
}

grpc::Status ToGrpc(const absl::Status& status) {
  // The message travels in a trailer, which clients limit to 8 KB once it is percent-encoded.
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, 2000))};
}

}  // namespace hearth::server
