#include "clients/cli/client.h"

#include <fmt/core.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "absl/time/clock.h"
#include "base/methods.h"
#include "clients/cli/nodes.h"
#include "hearth/v1/event.grpc.pb.h"  // Any stub defines how gRPC serializes messages.
#include "hearth/v1/options.pb.h"

namespace hearth::clients {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
// The request's type names the method, so one stub serves for all.
using Stub = grpc::TemplatedGenericStub<Message, Message>;

// Far longer than any call takes. It only ends the wait for a server that has hung.
constexpr std::chrono::minutes kCallDeadline(10);
// Longer than it takes to replace the database's primary.
constexpr absl::Duration kLongestTakeover = absl::Minutes(1);
// A frozen node closes no connection. A call that is silent for this long looks for a successor.
constexpr absl::Duration kLookAroundEvery = absl::Seconds(1);
// A node that refuses calls and stays active has some other trouble, which the caller should hear.
constexpr int kMostAttempts = 5;
constexpr absl::Duration kBetweenAttempts = absl::Milliseconds(500);

bool IsRepeatable(const MethodDescriptor& method) {
  return method.options().GetExtension(v1::permission) == v1::PERMISSION_VIEW ||
         method.options().idempotency_level() !=
             google::protobuf::MethodOptions::IDEMPOTENCY_UNKNOWN;
}

// One call or stream, on one node.
class CallAttempt {
 public:
  CallAttempt(const Nodes& nodes, const Nodes::Node& node, const std::string& token)
      : nodes_(nodes), node_(node) {
    context_.AddMetadata("authorization", "Bearer " + token);
  }

  absl::Status Call(const MethodDescriptor& method, const Message& request, Message& response) {
    context_.set_deadline(std::chrono::system_clock::now() + kCallDeadline);
    const auto call =
        Stub(node_.channel).PrepareUnaryCall(&context_, PathOf(method), request, &queue_);
    call->StartCall();
    grpc::Status status;
    call->Finish(&response, &status, &queue_);
    Await();
    return FromGrpc(status);
  }

  absl::Status Watch(const MethodDescriptor& method, const Message& request, Message& response,
                     const std::function<bool()>& next) {
    const auto call = Stub(node_.channel).PrepareCall(&context_, PathOf(method), &queue_);
    call->StartCall(&queue_);
    if (Await()) {
      call->WriteLast(request, {}, &queue_);
      Await();  // If it failed, the status says why.
    }
    bool wants_more = true;
    while (wants_more) {
      call->Read(&response, &queue_);
      if (!Await()) break;
      wants_more = next();
    }
    if (!wants_more) context_.TryCancel();
    grpc::Status status;
    call->Finish(&status, &queue_);
    Await();
    return wants_more ? FromGrpc(status) : absl::OkStatus();
  }

 private:
  // Waits for the one thing that was asked of gRPC, and returns whether it was done.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    while (nodes_.are_several() && !is_replaced_) {
      if (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(absl::Now() + kLookAroundEvery)) ==
          grpc::CompletionQueue::GOT_EVENT) {
        return ok;
      }
      is_replaced_ = nodes_.FindActive(absl::Now() + kLookAroundEvery).value_or(&node_) != &node_;
    }
    if (is_replaced_) context_.TryCancel();
    return queue_.Next(&tag, &ok) && ok;
  }

  absl::Status FromGrpc(const grpc::Status& status) const {
    const grpc::StatusCode code = status.error_code();
    // gRPC has three ways to say that the server went away.
    const bool is_lost = code == grpc::UNAVAILABLE || code == grpc::CANCELLED ||
                         (code == grpc::UNKNOWN && status.error_message() == "Stream removed");
    if (!is_lost || node_.address.empty()) {
      return {static_cast<absl::StatusCode>(code), status.error_message()};
    }
    return absl::UnavailableError(
        fmt::format("the server at {} is unavailable: {}", node_.address,
                    is_replaced_ ? "another has taken over" : status.error_message()));
  }

  const Nodes& nodes_;
  const Nodes::Node& node_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  bool is_replaced_ = false;
};

}  // namespace

Client::Client(const std::string& addresses, std::string token)
    : nodes_(std::make_shared<Nodes>(addresses)), token_(std::move(token)) {}

Client::Client(std::shared_ptr<grpc::Channel> channel, std::string token)
    : nodes_(std::make_shared<Nodes>(std::move(channel))), token_(std::move(token)) {}

absl::Status Client::Call(const Message& request, Message& response,
                          const std::function<void()>& before_sending) const {
  const MethodDescriptor& method = MethodTaking(*request.GetDescriptor());
  // What can be sent only once goes to a node that has just said that it is active.
  const Nodes::Node* node = IsRepeatable(method) ? nodes_->last_active() : nullptr;
  for (int attempt = 1;; ++attempt, node = nullptr) {
    if (node == nullptr) {
      ASSIGN_OR_RETURN(node, nodes_->FindActive(absl::Now() + kLongestTakeover));
    }
    if (before_sending) before_sending();
    absl::Status status = CallAttempt(*nodes_, *node, token_).Call(method, request, response);
    if (!absl::IsUnavailable(status) || !nodes_->are_several() || attempt == kMostAttempts) {
      return status;
    }
    if (!IsRepeatable(method)) {
      return absl::UnavailableError(std::string(status.message()) +
                                    "; this may have been done, so look before you do it again");
    }
    absl::SleepFor(kBetweenAttempts);
  }
}

absl::Status Client::Watch(const Message& request, Message& response,
                           const std::function<bool()>& next) const {
  ASSIGN_OR_RETURN(const Nodes::Node* node, nodes_->FindActive(absl::Now() + kLongestTakeover));
  return CallAttempt(*nodes_, *node, token_)
      .Watch(MethodTaking(*request.GetDescriptor()), request, response, next);
}

}  // namespace hearth::clients
