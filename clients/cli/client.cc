#include "clients/cli/client.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "absl/strings/strip.h"
#include "base/grpc_log.h"
#include "base/keepalive.h"
#include "base/methods.h"
#include "hearth/v1/event.grpc.pb.h"  // Any stub defines how gRPC serializes messages.

namespace hearth::clients {
namespace {

using google::protobuf::Message;
// The request's type names the method, so one stub serves for all.
using Stub = grpc::TemplatedGenericStub<Message, Message>;

constexpr std::string_view kTlsPrefix = "https://";
// Far longer than any call takes. It only ends the wait for a server that has hung.
constexpr std::chrono::minutes kCallDeadline(10);

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  SilenceGrpcLog();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A bridge must be back within the grace that a restarted server allows.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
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

// Waits for the one thing that was asked of gRPC, and returns whether it was done.
bool Await(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  return queue.Next(&tag, &ok) && ok;
}

}  // namespace

Client::Client(const std::string& address, std::string token)
    : address_(address), channel_(ChannelTo(address)), token_(std::move(token)) {}

Client::Client(std::shared_ptr<grpc::Channel> channel, std::string token)
    : channel_(std::move(channel)), token_(std::move(token)) {}

absl::Status Client::Call(const Message& request, Message& response) const {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + token_);
  context.set_deadline(std::chrono::system_clock::now() + kCallDeadline);
  const std::string path = PathOf(MethodTaking(*request.GetDescriptor()));
  const auto call = Stub(channel_).PrepareUnaryCall(&context, path, request, &queue);
  call->StartCall();
  grpc::Status status;
  call->Finish(&response, &status, &queue);
  Await(queue);
  return FromGrpc(status, address_);
}

absl::Status Client::Watch(const Message& request, Message& response,
                           const std::function<bool()>& next) const {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + token_);
  const std::string path = PathOf(MethodTaking(*request.GetDescriptor()));
  const auto call = Stub(channel_).PrepareCall(&context, path, &queue);
  call->StartCall(&queue);
  if (Await(queue)) {
    call->WriteLast(request, {}, &queue);
    Await(queue);  // If it failed, the status says why.
  }
  bool wants_more = true;
  while (wants_more) {
    call->Read(&response, &queue);
    if (!Await(queue)) break;
    wants_more = next();
  }
  if (!wants_more) context.TryCancel();
  grpc::Status status;
  call->Finish(&status, &queue);
  Await(queue);
  return wants_more ? FromGrpc(status, address_) : absl::OkStatus();
}

}  // namespace hearth::clients
