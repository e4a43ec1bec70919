// gRPC's standard health service. The library's own starts threads that compete to read every
// socket, which slows ingest. Thread-safe.
#pragma once

#include <atomic>
#include <set>
#include <string>

#include "server/api/calls/api.h"

namespace hearth::server {

class GrpcHealth {
 public:
  explicit GrpcHealth(std::set<std::string> services) : services_(std::move(services)) {}

  void SetServing(bool serving) { serving_ = serving; }

  // Runs Check or Watch.
  absl::Status Call(const google::protobuf::MethodDescriptor& method, Exchange& exchange) const;

 private:
  const std::set<std::string> services_;
  std::atomic<bool> serving_ = true;
};

}  // namespace hearth::server
