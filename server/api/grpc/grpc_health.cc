#include "server/api/grpc/grpc_health.h"

#include <thread>

#include "grpc/health/v1/health.pb.h"

namespace hearth::server {

absl::Status GrpcHealth::Call(const google::protobuf::MethodDescriptor& method,
                              Exchange& exchange) const {
  using Response = grpc::health::v1::HealthCheckResponse;
  grpc::health::v1::HealthCheckRequest request;
  RETURN_IF_ERROR(exchange.Read(request).status());
  const bool is_known = request.service().empty() || services_.contains(request.service());
  if (!is_known && !method.server_streaming()) return absl::NotFoundError("no such service");
  Response response;
  do {
    const auto status = !is_known  ? Response::SERVICE_UNKNOWN
                        : serving_ ? Response::SERVING
                                   : Response::NOT_SERVING;
    if (status != response.status()) {
      response.set_status(status);
      exchange.Write(response);
    }
    if (!method.server_streaming()) return absl::OkStatus();
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  } while (!exchange.IsCancelled());
  return absl::CancelledError();
}

}  // namespace hearth::server
