#include "clients/cli/nodes.h"

#include <fmt/format.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "base/grpc_log.h"
#include "base/keepalive.h"
#include "hearth/v1/event.grpc.pb.h"  // Any stub defines how gRPC serializes messages.

namespace hearth::clients {
namespace {

constexpr std::string_view kTlsPrefix = "https://";
constexpr absl::Duration kAskHealthEvery = absl::Milliseconds(500);
// Enough for a handshake on a bad line. After that there is no standby whose takeover to wait for.
constexpr absl::Duration kLongestWithNoAnswer = absl::Seconds(10);

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  SilenceGrpcLog();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A bridge must be back within the grace that a server allows after a takeover.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1500);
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

// Waits for as long as the node takes, or until stopped.
absl::StatusOr<bool> IsServing(const Nodes::Node& node, bool awaits_connection,
                               const std::stop_token& stop) {
  // Debian ships no health.proto. On the wire its request and its response are just these.
  const google::protobuf::StringValue whole_server;
  google::protobuf::Int32Value health;
  constexpr int kServing = 1;

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.set_wait_for_ready(awaits_connection);
  const auto call =
      grpc::TemplatedGenericStub<google::protobuf::Message, google::protobuf::Message>(node.channel)
          .PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", whole_server, &queue);
  call->StartCall();
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  grpc::Status status;
  call->Finish(&health, &status, &queue);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (!status.ok()) return absl::UnavailableError(status.error_message());
  return health.value() == kServing;
}

// One search for the active node, with a thread for each.
class ActiveSearch {
 public:
  explicit ActiveSearch(const std::vector<Nodes::Node>& nodes) {
    for (const Nodes::Node& node : nodes) standings_.push_back(node.address + ": no answer");
    for (size_t i = 0; i < nodes.size(); ++i) {
      askers_.emplace_back(
          [this, i, &node = nodes[i]](const std::stop_token& stop) { Ask(i, node, stop); });
    }
  }

  ~ActiveSearch() {
    const absl::MutexLock lock(&mutex_);
    is_over_ = true;
  }

  absl::StatusOr<const Nodes::Node*> Await(absl::Time deadline) {
    const absl::MutexLock lock(&mutex_);
    const auto end = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      return std::min(deadline, last_answer_ + kLongestWithNoAnswer);
    };
    while (absl::Now() < end()) {
      if (mutex_.AwaitWithDeadline(absl::Condition(&is_over_), end())) return active_;
    }
    return absl::UnavailableError(
        fmt::format("no Hearth is active\n  {}", fmt::join(standings_, "\n  ")));
  }

 private:
  void Ask(size_t place, const Nodes::Node& node, const std::stop_token& stop) {
    // A first failure says why. After it the question waits, since gRPC reconnects promptly only
    // while some call does.
    for (bool has_failed = false;;) {
      const absl::StatusOr<bool> is_serving = IsServing(node, has_failed, stop);
      has_failed = !is_serving.ok();
      const absl::MutexLock lock(&mutex_);
      if (is_over_) return;
      if (!is_serving.ok()) {
        standings_[place] = node.address + ": " + std::string(is_serving.status().message());
      } else if (*is_serving) {
        active_ = &node;
        is_over_ = true;
      } else {
        standings_[place] = node.address + ": not serving";
        last_answer_ = absl::Now();
      }
      if (mutex_.AwaitWithTimeout(absl::Condition(&is_over_), kAskHealthEvery)) return;
    }
  }

  absl::Mutex mutex_;
  bool is_over_ ABSL_GUARDED_BY(mutex_) = false;
  const Nodes::Node* active_ ABSL_GUARDED_BY(mutex_) = nullptr;
  absl::Time last_answer_ ABSL_GUARDED_BY(mutex_) = absl::Now();
  std::vector<std::string> standings_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> askers_;  // Last, so that they end first.
};

}  // namespace

Nodes::Nodes(const std::string& addresses) {
  for (const absl::string_view part : absl::StrSplit(addresses, ',')) {
    const std::string address(absl::StripAsciiWhitespace(part));
    nodes_.push_back({address, ChannelTo(address)});
  }
  if (!are_several()) last_active_ = nodes_.data();
}

Nodes::Nodes(std::shared_ptr<grpc::Channel> channel)
    : nodes_{{"", std::move(channel)}}, last_active_(nodes_.data()) {}

absl::StatusOr<const Nodes::Node*> Nodes::FindActive(absl::Time deadline) const {
  if (!are_several()) return nodes_.data();
  absl::StatusOr<const Node*> active = ActiveSearch(nodes_).Await(deadline);
  last_active_ = active.value_or(nullptr);
  return active;
}

}  // namespace hearth::clients
