#include "server/api/api.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <chrono>

#include "proto/methods.h"

namespace hearth::server {

struct Api::Entry {
  Handler handler;
  prometheus::Histogram& duration;
  prometheus::Family<prometheus::Counter>& calls;
  prometheus::Counter& successes;
};

Api::Api(AccessCheck& access, prometheus::Registry& metrics) : access_(access), metrics_(metrics) {}

Api::~Api() = default;

void Api::Add(const google::protobuf::Descriptor& request, Handler handler) {
  const google::protobuf::MethodDescriptor& method = MethodTaking(request);
  auto& durations = prometheus::BuildHistogram()
                        .Name("hearth_rpc_duration_seconds")
                        .Help("Time taken by calls, streams left out.")
                        .Register(metrics_);
  auto& calls = prometheus::BuildCounter()
                    .Name("hearth_rpcs_total")
                    .Help("Finished calls over gRPC and HTTP.")
                    .Register(metrics_);
  const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10};
  entries_[&method] = std::make_unique<Entry>(
      std::move(handler), durations.Add({{"method", method.name()}}, buckets), calls,
      calls.Add({{"method", method.name()}, {"code", "OK"}}));
}

std::vector<const google::protobuf::MethodDescriptor*> Api::Methods() const {
  std::vector<const google::protobuf::MethodDescriptor*> methods;
  methods.reserve(entries_.size());
  for (const auto& [method, entry] : entries_) methods.push_back(method);
  return methods;
}

absl::Status Api::Call(const google::protobuf::MethodDescriptor& method, std::string_view token,
                       Exchange& exchange) const {
  const Entry& entry = *entries_.at(&method);
  const auto start = std::chrono::steady_clock::now();
  absl::Status status;
  try {
    status = access_.Admit(method, token, exchange, entry.handler);
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!method.server_streaming()) {
    entry.duration.Observe(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  (status.ok() ? entry.successes
               : entry.calls.Add({{"method", method.name()},
                                  {"code", absl::StatusCodeToString(status.code())}}))
      .Increment();
  return status;
}

absl::StatusOr<int> PageSize(int asked, int usual, int most) {
  if (asked < 0) return absl::InvalidArgumentError("page_size is negative");
  return asked == 0 ? usual : std::min(asked, most);
}

}  // namespace hearth::server
