#include "tests/bench/service/writers.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <memory>
#include <stdexcept>

#include "absl/strings/strip.h"
#include "hearth/v1/event.grpc.pb.h"

namespace hearth::bench {
namespace {

using Stopwatch = std::chrono::system_clock;  // The one that gRPC's deadlines take.
using Stub = grpc::TemplatedGenericStub<google::protobuf::Message, v1::IngestEventsResponse>;

class Writer {
 public:
  Writer(const Writers& plan, int number, grpc::CompletionQueue& queue)
      : plan_(plan), number_(number), queue_(queue) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    absl::string_view address = plan.address;
    const auto credentials = absl::ConsumePrefix(&address, "https://")
                                 ? grpc::SslCredentials({})
                                 : grpc::InsecureChannelCredentials();
    stub_ = std::make_unique<Stub>(
        grpc::CreateCustomChannel(std::string(address), credentials, arguments));
    if (!plan.use_streams) return;
    stream_ = stub_->PrepareCall(NewContext(), "/hearth.v1.EventService/StreamEvents", &queue);
    stream_->StartCall(this);
    void* tag = nullptr;
    bool ok = false;
    if (!queue.Next(&tag, &ok) || !ok) throw std::runtime_error("cannot open a stream");
  }

  ~Writer() {
    if (stream_) context_->TryCancel();
  }

  void Send(Stopwatch::time_point due) {
    due_ = due;
    request_.mutable_batch()->Clear();
    plan_.fill(number_, *request_.mutable_batch());
    awaited_ = stream_ ? 2 : 1;
    if (stream_) {
      stream_->Write(request_, this);
      stream_->Read(&response_, this);
      return;
    }
    call_.reset();
    call_ = stub_->PrepareUnaryCall(NewContext(), "/hearth.v1.EventService/IngestEvents",
                                    request_.batch(), &queue_);
    call_->StartCall();
    call_->Finish(&response_, &status_, this);
  }

  // Returns whether the event has been answered.
  bool Complete(bool ok) {
    if (--awaited_ > 0 && ok) return false;
    if (!ok || !status_.ok() || response_.stored() != request_.batch().events_size()) {
      throw std::runtime_error("an event was not stored " + status_.error_message());
    }
    return true;
  }

  Stopwatch::time_point due() const { return due_; }

 private:
  grpc::ClientContext* NewContext() {
    context_ = std::make_unique<grpc::ClientContext>();
    context_->AddMetadata("authorization", "Bearer " + plan_.token);
    return context_.get();
  }

  const Writers& plan_;
  const int number_;
  grpc::CompletionQueue& queue_;
  std::unique_ptr<Stub> stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<
      grpc::ClientAsyncReaderWriter<google::protobuf::Message, v1::IngestEventsResponse>>
      stream_;
  std::unique_ptr<grpc::ClientAsyncResponseReader<v1::IngestEventsResponse>> call_;
  v1::StreamEventsRequest request_;
  v1::IngestEventsResponse response_;
  grpc::Status status_;
  Stopwatch::time_point due_;
  int awaited_ = 0;
};

}  // namespace

std::vector<double> RunWriters(const Writers& plan) {
  grpc::CompletionQueue queue;
  std::vector<std::unique_ptr<Writer>> writers;
  std::vector<Writer*> idle;
  for (int i = 0; i < plan.count; ++i) {
    idle.push_back(writers.emplace_back(std::make_unique<Writer>(plan, i, queue)).get());
  }
  const std::chrono::nanoseconds gap(plan.rate > 0 ? static_cast<int64_t>(1e9 / plan.rate) : 0);
  std::vector<double> latencies;
  Stopwatch::time_point due = Stopwatch::now();
  for (bool done = false; !done || idle.size() < writers.size(); done = done || plan.is_done()) {
    for (; !done && !idle.empty() && due <= Stopwatch::now(); due += gap, idle.pop_back()) {
      idle.back()->Send(plan.rate > 0 ? due : Stopwatch::now());
    }
    void* tag = nullptr;
    bool ok = false;
    const auto wake = done || idle.empty() ? Stopwatch::now() + std::chrono::seconds(1) : due;
    if (queue.AsyncNext(&tag, &ok, wake) != grpc::CompletionQueue::GOT_EVENT) continue;
    auto* writer = static_cast<Writer*>(tag);
    if (!writer->Complete(ok)) continue;
    latencies.push_back(std::chrono::duration<double>(Stopwatch::now() - writer->due()).count());
    idle.push_back(writer);
  }
  return latencies;
}

}  // namespace hearth::bench
