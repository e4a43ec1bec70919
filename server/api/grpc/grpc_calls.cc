#include "server/api/grpc/grpc_calls.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/synchronization/notification.h"
#include "base/catch_exceptions.h"
#include "base/methods.h"
#include "hearth/v1/event.grpc.pb.h"  // Any stub defines how gRPC serializes messages.
#include "server/api/calls/listener.h"
#include "server/api/calls/request_size.h"

namespace hearth::server {
namespace {

using google::protobuf::Message;
using Codec = grpc::SerializationTraits<Message>;

// Fails too if `bytes` holds no message at all.
absl::Status Deserialize(grpc::ByteBuffer& bytes, Message& request) {
  std::optional<size_t> most_values = bytes.Length();  // A value takes at least a byte.
  if (most_values > kMostRequestValues) {
    grpc::ProtoBufferReader reader(&bytes);
    most_values =
        CountValuesOnWire(reader, static_cast<int>(bytes.Length()), *request.GetDescriptor());
  }
  if (most_values) {
    RETURN_IF_ERROR(CheckValueCount(*most_values));
    if (bytes.Valid() && Codec::Deserialize(&bytes, &request).ok()) return absl::OkStatus();
  }
  return absl::InvalidArgumentError("the request is not a " + request.GetDescriptor()->name() +
                                    " with its text in UTF-8");
}

grpc::ByteBuffer Serialize(const Message& response) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  const grpc::Status status = Codec::Serialize(response, &bytes, &owned);
  if (!status.ok()) throw std::length_error(status.error_message());
  return bytes;
}

}  // namespace

// One call or stream, which lives while anything waits for it. A write goes step by step on the
// loop's threads. Any other handler may take long, and gets a thread of its own.
class GrpcCalls::Call : public Exchange, public std::enable_shared_from_this<Call> {
 public:
  explicit Call(GrpcCalls& calls) : open_(calls), calls_(calls) {}

  void Accept() {
    on_done_ = Then(&Call::NoteDone);
    context_.AsyncNotifyWhenDone(on_done_);
    calls_.service_.RequestCall(&context_, &stream_, &calls_.queue_, &calls_.queue_,
                                Then(&Call::Admit));
  }

  // Only writes take a stream of requests, so this is the one request, which has come already.
  absl::StatusOr<bool> Read(Message& request) override {
    RETURN_IF_ERROR(Deserialize(request_, request));
    return true;
  }

  bool Write(const Message& response) override {
    response_ = Serialize(response);
    return Send();
  }

  bool WriteWith(Message& response, std::string&& rest) override {
    auto* held = new std::string(std::move(rest));
    const grpc::Slice parts[] = {
        response.SerializeAsString(),
        {held->data(), held->size(), [](void* s) { delete static_cast<std::string*>(s); }, held}};
    response_ = {parts, std::size(parts)};
    return Send();
  }

  bool IsCancelled() const override { return is_done_; }

 private:
  bool Send() {
    if (!method_->server_streaming()) return true;  // It leaves together with the status.
    absl::Notification sent;
    bool is_sent = false;
    stream_.Write(response_, new WriteLoop::Step([&](bool ok) {
                    is_sent = ok;
                    sent.Notify();
                  }));
    sent.WaitForNotification();
    return is_sent;
  }

  // Counts the call as open until its other members are gone.
  struct Open {
    explicit Open(GrpcCalls& calls) : calls(calls) { Add(1); }
    ~Open() { Add(-1); }
    void Add(int change) const {
      const absl::MutexLock lock(&calls.mutex_);
      calls.open_ += change;
    }
    GrpcCalls& calls;
  };

  WriteLoop::Step* Then(void (Call::*step)(bool ok)) {
    return new WriteLoop::Step(std::bind_front(step, shared_from_this()));
  }

  void Admit(bool ok) {
    if (!ok) {  // The server is stopping, and gRPC reports no end of a call that never began.
      delete on_done_;
      return;
    }
    std::make_shared<Call>(calls_)->Accept();
    const auto found = calls_.methods_.find(context_.method());
    if (found == calls_.methods_.end()) {
      return stream_.Finish({grpc::UNIMPLEMENTED, "no such method"}, Then(&Call::NoteDone));
    }
    method_ = found->second;
    call_ = std::make_unique<Api::OpenCall>(calls_.api_, *method_, TokenOf(context_));
    call_->admission().ok() ? AwaitRequest(ok) : Finish(call_->admission());
  }

  void AwaitRequest(bool ok) {
    if (!ok) return Finish(absl::CancelledError());
    request_.Clear();
    stream_.Read(&request_, Then(&Call::Handle));
  }

  void Handle(bool ok) {
    if (!ok && method_->client_streaming()) return Finish(absl::OkStatus());
    const absl::Status status = CatchExceptions([&] {
      if (call_->is_write()) return Store();
      std::thread([this, self = shared_from_this()] { Finish(call_->Run(*this)); }).detach();
      return absl::OkStatus();
    });
    if (!status.ok()) Finish(status);
  }

  absl::Status Store() {
    const size_t size = request_.Length();
    google::protobuf::Arena arena;
    Message& request = NewRequest(*method_, arena);
    RETURN_IF_ERROR(Deserialize(request_, request));
    ASSIGN_OR_RETURN(reply_, call_->Write(request));
    calls_.loop_.AfterSync(size, std::bind_front(&Call::Answer, shared_from_this()));
    return absl::OkStatus();
  }

  void Answer(const absl::Status& synced) {
    const absl::Status status = CatchExceptions([&] {
      ASSIGN_OR_RETURN(const auto response, std::exchange(reply_, nullptr)(synced));
      response_ = Serialize(*response);
      return absl::OkStatus();
    });
    if (!status.ok() || !method_->client_streaming()) return Finish(status);
    stream_.Write(response_, Then(&Call::AwaitRequest));
  }

  void Finish(const absl::Status& outcome) {
    const grpc::Status status = ToGrpc(call_->End(outcome));
    if (status.ok() && !method_->server_streaming()) {
      return stream_.WriteAndFinish(response_, {}, status, Then(&Call::NoteDone));
    }
    stream_.Finish(status, Then(&Call::NoteDone));
  }

  void NoteDone(bool) { is_done_ = true; }

  const Open open_;
  GrpcCalls& calls_;
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  WriteLoop::Step* on_done_ = nullptr;
  std::atomic<bool> is_done_ = false;
  const google::protobuf::MethodDescriptor* method_ = nullptr;
  std::unique_ptr<Api::OpenCall> call_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer response_;
  Reply reply_;
};

GrpcCalls::GrpcCalls(const Api& api, grpc::AsyncGenericService& service,
                     grpc::ServerCompletionQueue& queue)
    : api_(api), service_(service), queue_(queue), loop_(queue, [&api] { return api.Sync(); }) {
  for (const auto* method : api.Methods()) methods_[PathOf(*method)] = method;
  std::make_shared<Call>(*this)->Accept();
}

GrpcCalls::~GrpcCalls() {
  const absl::MutexLock lock(&mutex_);
  mutex_.Await(absl::Condition(+[](int* open) { return *open == 0; }, &open_));
}

std::string TokenOf(const grpc::ServerContextBase& context) {
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end()) return "";
  return TokenIn({header->second.data(), header->second.size()});
}

grpc::Status ToGrpc(const absl::Status& status) {
  // The message travels in a trailer, which clients limit to 8 KB once it is percent-encoded.
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, 2000))};
}

}  // namespace hearth::server
