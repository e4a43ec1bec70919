#include "server/api/calls/api.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <stdexcept>

#include "base/catch_exceptions.h"
#include "base/methods.h"
#include "server/api/calls/declarations.h"
#include "server/storage/store.h"

namespace hearth::server {
namespace {

// Shows the permit all that goes between a handler and its caller.
class CheckedExchange : public Exchange {
 public:
  CheckedExchange(Permit& permit, Exchange& inner) : permit_(permit), inner_(inner) {}

  absl::StatusOr<bool> Read(google::protobuf::Message& request) override {
    ASSIGN_OR_RETURN(const bool more, inner_.Read(request));
    if (more) RETURN_IF_ERROR(permit_.Receive(request));
    return more;
  }

  bool Write(const google::protobuf::Message& response) override {
    if (!permit_.Check().ok()) return false;
    permit_.NoteAnswer(response);
    return inner_.Write(response);
  }

  bool WriteWith(google::protobuf::Message& response, std::string&& rest) override {
    if (!permit_.Check().ok()) return false;
    permit_.NoteAnswer(response);
    return inner_.WriteWith(response, std::move(rest));
  }

  bool IsCancelled() const override { return !permit_.Check().ok() || inner_.IsCancelled(); }
  void NoteChanges(const Changes& changes) override { permit_.NoteChanges(changes); }

 private:
  Permit& permit_;
  Exchange& inner_;
};

}  // namespace

struct Api::Entry {
  prometheus::Histogram& duration;
  prometheus::Family<prometheus::Counter>& calls;
  prometheus::Counter& successes;
  // One of these is set.
  Handler handler;
  WriteHandler write;
};

Api::OpenCall::OpenCall(const Api& api, const google::protobuf::MethodDescriptor& method,
                        std::string_view token)
    : api_(api),
      method_(method),
      entry_(*api.entries_.at(&method)),
      permit_(CatchExceptions([&] { return api.access_.Admit(method, token); })) {}

absl::Status Api::OpenCall::Run(Exchange& exchange) {
  return CatchExceptions([&] {
    if (is_write()) return RunWrite(exchange);
    Permit& permit = **permit_;
    CheckedExchange checked(permit, exchange);
    return entry_.handler(permit.caller(), checked);
  });
}

absl::Status Api::OpenCall::RunWrite(Exchange& exchange) {
  google::protobuf::Arena arena;
  google::protobuf::Message& request = NewRequest(method_, arena);
  RETURN_IF_ERROR(exchange.Read(request).status());
  ASSIGN_OR_RETURN(const Reply reply, Write(request));
  ASSIGN_OR_RETURN(const auto response, reply(api_.Sync()));
  return exchange.Write(*response) ? absl::OkStatus() : absl::CancelledError();
}

bool Api::OpenCall::is_write() const { return entry_.write != nullptr; }

absl::StatusOr<Reply> Api::OpenCall::Write(const google::protobuf::Message& request) {
  return CatchExceptions([&]() -> absl::StatusOr<Reply> {
    Permit& permit = **permit_;
    RETURN_IF_ERROR(permit.Receive(request));
    return entry_.write(permit.caller(), request);
  });
}

absl::Status Api::OpenCall::End(absl::Status outcome) {
  if (permit_.ok()) {
    const std::unique_ptr<Permit> permit = *std::move(permit_);
    if (absl::Status revoked = permit->Check(); !revoked.ok()) outcome = revoked;
    permit->NoteEnd(outcome);
  }
  if (!method_.server_streaming()) {
    entry_.duration.Observe(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
  }
  (outcome.ok() ? entry_.successes
                : entry_.calls.Add({{"method", method_.name()},
                                    {"code", absl::StatusCodeToString(outcome.code())}}))
      .Increment();
  return outcome;
}

Api::Api(AccessCheck& access, Store& store, prometheus::Registry& metrics)
    : access_(access), store_(store), metrics_(metrics) {}

Api::~Api() = default;

Api::Entry& Api::AddEntry(const google::protobuf::Descriptor& request) {
  const google::protobuf::MethodDescriptor& method = MethodTaking(request);
  if (const absl::Status declared = CheckDeclared(method); !declared.ok()) {
    throw std::logic_error(std::string(declared.message()));
  }
  auto& durations = prometheus::BuildHistogram()
                        .Name("hearth_rpc_duration_seconds")
                        .Help("Time taken by calls, streams left out.")
                        .Register(metrics_);
  auto& calls = prometheus::BuildCounter()
                    .Name("hearth_rpcs_total")
                    .Help("Finished calls over gRPC and HTTP.")
                    .Register(metrics_);
  const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10};
  entries_[&method] =
      std::make_unique<Entry>(durations.Add({{"method", method.name()}}, buckets), calls,
                              calls.Add({{"method", method.name()}, {"code", "OK"}}));
  return *entries_[&method];
}

void Api::Add(const google::protobuf::Descriptor& request, Handler handler) {
  AddEntry(request).handler = std::move(handler);
}

void Api::AddWrite(const google::protobuf::Descriptor& request, WriteHandler handler) {
  AddEntry(request).write = std::move(handler);
}

absl::Status Api::Sync() const { return store_.Sync(); }

std::vector<const google::protobuf::MethodDescriptor*> Api::Methods() const {
  std::vector<const google::protobuf::MethodDescriptor*> methods;
  methods.reserve(entries_.size());
  for (const auto& [method, entry] : entries_) methods.push_back(method);
  return methods;
}

absl::Status Api::Call(const google::protobuf::MethodDescriptor& method, std::string_view token,
                       Exchange& exchange) const {
  OpenCall call(*this, method, token);
  return call.End(call.admission().ok() ? call.Run(exchange) : call.admission());
}

google::protobuf::Message& NewRequest(const google::protobuf::MethodDescriptor& method,
                                      google::protobuf::Arena& arena) {
  return *google::protobuf::MessageFactory::generated_factory()
              ->GetPrototype(method.input_type())
              ->New(&arena);
}

absl::StatusOr<int> PageSize(int asked, int usual, int most) {
  if (asked < 0) return absl::InvalidArgumentError("page_size is negative");
  return asked == 0 ? usual : std::min(asked, most);
}

}  // namespace hearth::server
