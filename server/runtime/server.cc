#include "server/runtime/server.h"

#include <prometheus/registry.h>

#include "proto/private_file.h"
#include "server/access/access_service.h"
#include "server/alerts/alert_service.h"
#include "server/api/grpc_server.h"
#include "server/caseload/caseload_service.h"
#include "server/cohorts/cohort_service.h"
#include "server/delivery/outbox.h"
#include "server/events/event_service.h"
#include "server/history/history_service.h"
#include "server/hooks/hook_route.h"
#include "server/http/http_server.h"
#include "server/monitor/monitor.h"
#include "server/residents/resident_service.h"
#include "server/routines/routine_service.h"
#include "server/runtime/metrics_page.h"

namespace hearth::server {

// Each part uses only those above it, so they stop in a safe order.
struct Server::Parts {
  Parts(Options given, const Clock& clock, std::unique_ptr<Store> opened)
      : options(std::move(given)),
        store(std::move(opened)),
        tokens(clock, *store),
        residents(*store),
        events(*store),
        days(clock, *store, residents, events),
        alerts(clock, *store),
        backend{clock, *store, metrics, residents, events, days, alerts},
        api([this](std::string_view token) { return tokens.Authenticate(token); }, metrics) {}

  absl::Status Load() {
    ASSIGN_OR_RETURN(admin_token, tokens.Load(options.data_dir / "admin.token"));
    RETURN_IF_ERROR(residents.Load());
    RETURN_IF_ERROR(alerts.Load());
    RETURN_IF_ERROR(sightings.Load(backend));
    ASSIGN_OR_RETURN(outbox, Outbox::Open(backend, options.config_file));
    monitor.emplace(backend, sightings);
    ingest.emplace(backend, [this](const Days::Arrival& arrival) {
      sightings.NoteEvents(arrival);
      monitor->NoteEvents(arrival);
    });
    return absl::OkStatus();
  }

  void AddServices() {
    AddAccessService(api, tokens, residents);
    AddResidentService(api, backend);
    AddEventService(api, backend, *ingest);
    AddHistoryService(api, backend);
    AddRoutineService(api, backend);
    AddCohortService(api, backend);
    AddAlertService(api, backend);
    AddCaseloadService(api, backend, sightings);
    AddDeliveryService(api, *outbox);
  }

  Options options;
  std::unique_ptr<Store> store;
  prometheus::Registry metrics;
  Tokens tokens;
  std::string admin_token;
  Residents residents;
  EventLog events;
  Days days;
  AlertBook alerts;
  Backend backend;
  Sightings sightings;
  std::unique_ptr<Outbox> outbox;
  std::optional<Monitor> monitor;
  std::optional<Ingest> ingest;
  Api api;
  std::unique_ptr<GrpcServer> in_process;
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
  std::unique_ptr<HttpServer> metrics_http;
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::~Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Open(const Options& options, const Clock& clock) {
  RETURN_IF_ERROR(MakePrivateFolder(options.data_dir));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store,
                   Store::Open(options.data_dir / "store", {.temporary = options.temporary}));
  auto parts = std::make_unique<Parts>(options, clock, std::move(store));
  RETURN_IF_ERROR(parts->Load());
  parts->AddServices();
  ASSIGN_OR_RETURN(parts->in_process, GrpcServer::Start(parts->api, std::nullopt));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

std::shared_ptr<grpc::Channel> Server::Channel() const {
  return parts_->in_process->InProcessChannel();
}

const std::string& Server::admin_token() const { return parts_->admin_token; }

Backend& Server::backend() { return parts_->backend; }

absl::StatusOr<Server::Listeners> Server::Serve(Listeners listeners,
                                                std::vector<HttpRoute> routes) {
  Parts& parts = *parts_;
  // Before anything can change an alert, so that no change goes untold.
  parts.alerts.SetListener(*parts.outbox);
  parts.monitor->Start();

  const auto scrape = [&parts](const HttpRequest&) -> absl::StatusOr<HttpResponse> {
    ASSIGN_OR_RETURN(std::string page,
                     MetricsPage(parts.backend, parts.sightings, parts.options.data_dir));
    return HttpResponse{"text/plain; version=0.0.4; charset=utf-8", std::move(page)};
  };
  ASSIGN_OR_RETURN(parts.metrics_http,
                   HttpServer::Start(listeners.metrics, nullptr, {{"/metrics", scrape}}));
  routes.push_back(HookRoute(parts.api, parts.backend.clock));
  ASSIGN_OR_RETURN(parts.http, HttpServer::Start(listeners.http, &parts.api, std::move(routes)));
  ASSIGN_OR_RETURN(parts.grpc, GrpcServer::Start(parts.api, listeners.grpc));
  listeners.grpc.port = parts.grpc->port();
  listeners.http.port = parts.http->port();
  listeners.metrics.port = parts.metrics_http->port();

  parts.outbox->Start();
  return listeners;
}

absl::Status Server::Run(const Replay& replay, SimulatedClock& clock) {
  RETURN_IF_ERROR(parts_->monitor->Run(replay, clock));
  return parts_->sightings.Load(parts_->backend);
}

absl::Status Server::Step() { return parts_->monitor->Step(); }

}  // namespace hearth::server
