// Takes every gRPC call of the API from the wire to its handler, and back.
//
// Calls come through gRPC's generic service, as bytes. A generated service would read and parse a
// request before its token is checked or its values are counted.
#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include <map>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/api/calls/api.h"
#include "server/api/grpc/write_loop.h"

namespace hearth::server {

class GrpcCalls {
 public:
  // Needs a running server, which has both the service and the queue.
  GrpcCalls(const Api& api, grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue);
  // Shut the server down first. Waits for the handlers that are still running.
  ~GrpcCalls();

 private:
  class Call;

  const Api& api_;
  grpc::AsyncGenericService& service_;
  grpc::ServerCompletionQueue& queue_;
  std::map<std::string, const google::protobuf::MethodDescriptor*> methods_;  // By path.
  absl::Mutex mutex_;
  int open_ ABSL_GUARDED_BY(mutex_) = 0;
  WriteLoop loop_;
};

std::string TokenOf(const grpc::ServerContextBase& context);
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace hearth::server
