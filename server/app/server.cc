#include "server/app/server.h"

#include <fmt/core.h>
#include <prometheus/registry.h>

#include <algorithm>

#include "base/private_file.h"
#include "base/repeat.h"
#include "server/api/access/audited_access.h"
#include "server/api/grpc/grpc_server.h"
#include "server/api/http/hook_route.h"
#include "server/api/http/http_server.h"
#include "server/api/http/session_routes.h"
#include "server/api/routines/routine_service.h"
#include "server/api/services/access_service.h"
#include "server/api/services/alert_service.h"
#include "server/api/services/caseload_service.h"
#include "server/api/services/cohort_service.h"
#include "server/api/services/event_service.h"
#include "server/api/services/history_service.h"
#include "server/api/services/privacy_service.h"
#include "server/api/services/resident_service.h"
#include "server/app/metrics_page.h"
#include "server/engine/delivery/outbox.h"
#include "server/engine/monitor/monitor.h"
#include "server/engine/privacy/retention.h"

namespace hearth::server {
namespace {

// A folder that was there already is left as it is if it holds other people's things, since the
// store and the token are private themselves.
absl::Status MakeDataFolder(const std::filesystem::path& path) {
  RETURN_IF_ERROR(MakePrivateFolder(path));
  std::error_code error;
  if (std::ranges::all_of(std::filesystem::directory_iterator(path, error), [](const auto& entry) {
        return entry.path().filename() == "store" || entry.path().filename() == "admin.token";
      })) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  return absl::OkStatus();
}

}  // namespace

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
        sessions(clock, tokens),
        audit(clock, *store, residents),
        erasure(backend, tokens, sightings, audit),
        access(residents, alerts, sessions, audit),
        api(access, *store, metrics) {}

  absl::Status Load() {
    ASSIGN_OR_RETURN(admin_token, tokens.Load(options.data_dir / "admin.token"));
    RETURN_IF_ERROR(residents.Load());
    RETURN_IF_ERROR(alerts.Load());
    RETURN_IF_ERROR(audit.Load());
    RETURN_IF_ERROR(erasure.Finish());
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
    AddAccessService(api, tokens, sessions, residents);
    AddPrivacyService(api, backend, tokens, audit, erasure);
    AddResidentService(api, backend);
    AddEventService(api, backend, *ingest);
    AddHistoryService(api, backend);
    AddRoutineService(api, backend);
    fit_cohorts = AddCohortService(api, backend);
    AddAlertService(api, backend);
    AddCaseloadService(api, backend, sightings);
    AddDeliveryService(api, *outbox);
  }

  absl::Status ApplyRetention() {
    RETURN_IF_ERROR(days.DropOldResults());
    if (options.keep_days == 0) return absl::OkStatus();
    return DeleteOldData(options.keep_days, backend, sightings, audit);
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
  Sessions sessions;
  AuditTrail audit;
  Erasure erasure;
  AuditedAccess access;
  Api api;
  std::function<void()> fit_cohorts;
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
  std::unique_ptr<HttpServer> metrics_http;
  std::jthread health_thread;
  std::jthread retention_thread;
  std::jthread cohort_thread;
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::~Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Open(const Options& options, const Clock& clock) {
  if (options.keep_days != 0 && options.keep_days < kFewestKeptDays) {
    return absl::InvalidArgumentError(
        fmt::format("keep at least {} days, which the baselines need", kFewestKeptDays));
  }
  RETURN_IF_ERROR(MakeDataFolder(options.data_dir));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store,
                   Store::Open(options.data_dir / "store", {.temporary = options.temporary}));
  auto parts = std::make_unique<Parts>(options, clock, std::move(store));
  RETURN_IF_ERROR(parts->Load());
  parts->AddServices();
  ASSIGN_OR_RETURN(parts->grpc, GrpcServer::Start(parts->api, std::nullopt));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

std::shared_ptr<grpc::Channel> Server::Channel() const { return parts_->grpc->InProcessChannel(); }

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
  const HttpRoute health = {"/healthz",
                            [&parts](const HttpRequest&) -> absl::StatusOr<HttpResponse> {
                              if (!parts.store->health().ok()) {
                                return absl::UnavailableError("the store cannot be written");
                              }
                              return HttpResponse{"text/plain", "ok\n"};
                            }};
  routes.push_back(health);
  std::ranges::move(SessionRoutes(parts.tokens, parts.sessions, parts.audit),
                    std::back_inserter(routes));
  ASSIGN_OR_RETURN(parts.metrics_http,
                   HttpServer::Start(listeners.metrics, nullptr, {{"/metrics", scrape}, health}));
  routes.push_back(HookRoute(parts.api, parts.backend.clock));
  // In place of the one without a port: two would compete to read each other's sockets.
  ASSIGN_OR_RETURN(parts.grpc, GrpcServer::Start(parts.api, listeners.grpc));
  ASSIGN_OR_RETURN(parts.http, HttpServer::Start(listeners.http, &parts.api, std::move(routes)));
  listeners.grpc.port = parts.grpc->port();
  listeners.http.port = parts.http->port();
  listeners.metrics.port = parts.metrics_http->port();

  parts.outbox->Start();
  parts.health_thread = Repeat("A write", std::chrono::milliseconds(250), [&parts](const auto&) {
    absl::Status status = parts.store->health();
    if (!status.ok()) parts.grpc->SetServing(false);
    return status;
  });
  parts.retention_thread = Repeat("Deleting old data", std::chrono::hours(6),
                                  [&parts](const auto&) { return parts.ApplyRetention(); });
  parts.cohort_thread = Repeat("Fitting cohorts", std::chrono::minutes(10), [&parts](const auto&) {
    parts.fit_cohorts();
    return absl::OkStatus();
  });
  return listeners;
}

bool Server::NeedsReopening() const {
  return !parts_->store->health().ok() && parts_->store->DiskWorks();
}

absl::Status Server::Run(const Replay& replay, SimulatedClock& clock) {
  RETURN_IF_ERROR(parts_->monitor->Run(replay, clock));
  return parts_->sightings.Load(parts_->backend);
}

absl::Status Server::Step() { return parts_->monitor->Step(); }

}  // namespace hearth::server
