#include "clients/cli/client.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/strings/strip.h"
#include "base/grpc_log.h"
#include "base/methods.h"

namespace hearth::clients {
namespace {

using google::protobuf::Message;

constexpr std::string_view kTlsPrefix = "https://";
// Far longer than any call takes. It only ends the wait for a server that has hung.
constexpr std::chrono::minutes kCallDeadline(10);

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  SilenceGrpcLog();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A bridge must be back within the grace that a restarted server allows.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5000);
  // A plain-text token must never be handed to a proxy that the environment names.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, address.starts_with(kTlsPrefix));
  return address.starts_with(kTlsPrefix)
             ? grpc::CreateCustomChannel(address.substr(kTlsPrefix.size()),
                                         grpc::SslCredentials({}), arguments)
             : grpc::CreateCustomChannel(std::string(absl::StripPrefix(address, "http://")),
                                         grpc::InsecureChannelCredentials(), arguments);
}

absl::Status FromGrpc(const grpc::Status& status, const std::string& address) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (code == absl::StatusCode::kUnavailable && !address.empty()) {
    return {code, "the server at " + address + " is unavailable: " + status.error_message()};
  }
  return {code, status.error_message()};
}

}  // namespace

Client::Client(const std::string& address, std::string token)
    : address_(address), channel_(ChannelTo(address)), token_(std::move(token)) {}

Client::Client(std::shared_ptr<grpc::Channel> channel, std::string token)
    : channel_(std::move(channel)), token_(std::move(token)) {}

// Both calls use the entry points that generated stubs use.
absl::Status Client::Call(const Message& request, Message& response) const {
  const std::string path = PathOf(MethodTaking(*request.GetDescriptor()));
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + token_);
  context.set_deadline(std::chrono::system_clock::now() + kCallDeadline);
  return FromGrpc(grpc::internal::BlockingUnaryCall(
                      channel_.get(), {path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC},
                      &context, request, &response),
                  address_);
}

absl::Status Client::Watch(const Message& request, Message& response,
                           const std::function<bool()>& next) const {
  const std::string path = PathOf(MethodTaking(*request.GetDescriptor()));
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + token_);
  const std::unique_ptr<grpc::ClientReader<Message>> reader(
      grpc::internal::ClientReaderFactory<Message>::Create(
          channel_.get(), {path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
          request));
  while (reader->Read(&response)) {
    if (next()) continue;
    context.TryCancel();
    reader->Finish();
    return absl::OkStatus();
  }
  return FromGrpc(reader->Finish(), address_);
}

}  // namespace hearth::clients
