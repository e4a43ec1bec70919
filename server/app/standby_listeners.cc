#include "server/app/standby_listeners.h"

#include <prometheus/registry.h>

#include <utility>

#include "server/api/grpc/grpc_server.h"
#include "server/api/http/http_server.h"
#include "server/app/metrics_page.h"

namespace hearth::server {
namespace {

absl::Status StandsBy() {
  return absl::UnavailableError("this node stands by; the active node answers calls");
}

class NoAccess : public AccessCheck {
 public:
  absl::StatusOr<Caller> Authenticate(std::string_view) const override { return StandsBy(); }
  absl::StatusOr<std::unique_ptr<Permit>> Admit(const google::protobuf::MethodDescriptor&,
                                                std::string_view) override {
    return StandsBy();
  }
};

}  // namespace

struct StandbyListeners::Parts {
  explicit Parts(Store& store) : api(access, store, call_metrics) {}

  NoAccess access;
  prometheus::Registry call_metrics;  // Not shown: a refusal here is no error of the service.
  Api api;
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
  std::unique_ptr<HttpServer> metrics_http;
};

StandbyListeners::StandbyListeners(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
StandbyListeners::~StandbyListeners() = default;

absl::StatusOr<std::unique_ptr<StandbyListeners>> StandbyListeners::Start(
    Server::Listeners& listeners, Store& store, const prometheus::Registry& metrics) {
  auto parts = std::make_unique<Parts>(store);
  for (const google::protobuf::MethodDescriptor* method : DeclaredMethods()) {
    parts->api.Add(*method->input_type(), [](const Caller&, Exchange&) { return StandsBy(); });
  }
  const HttpRoute refusal = {"/", [](const HttpRequest&) { return StandsBy(); }};
  const HttpRoute scrape = {
      "/metrics", [&metrics, certificate = listeners.http.certificate](const HttpRequest&) {
        return HttpResponse{kMetricsType,
                            MetricsText(metrics) + CertificateMetrics(certificate.get())};
      }};
  ASSIGN_OR_RETURN(parts->metrics_http,
                   HttpServer::Start(listeners.metrics, nullptr, {scrape, refusal}));
  ASSIGN_OR_RETURN(parts->grpc, GrpcServer::Start(parts->api, listeners.grpc));
  parts->grpc->SetServing(false);
  ASSIGN_OR_RETURN(parts->http, HttpServer::Start(listeners.http, &parts->api, {refusal}));
  listeners.grpc.port = parts->grpc->port();
  listeners.http.port = parts->http->port();
  listeners.metrics.port = parts->metrics_http->port();
  return std::unique_ptr<StandbyListeners>(new StandbyListeners(std::move(parts)));
}

}  // namespace hearth::server
