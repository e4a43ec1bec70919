#include "server/app/server.h"

#include <prometheus/registry.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/in_parallel.h"
#include "base/repeat.h"
#include "server/api/access/audited_access.h"
#include "server/api/assessment/assessment_service.h"
#include "server/api/exports/export_service.h"
#include "server/api/family/family_service.h"
#include "server/api/family/relative_service.h"
#include "server/api/grpc/grpc_server.h"
#include "server/api/http/hook_route.h"
#include "server/api/http/http_server.h"
#include "server/api/http/reply_routes.h"
#include "server/api/http/session_routes.h"
#include "server/api/people/contact_service.h"
#include "server/api/people/set_up_service.h"
#include "server/api/people/staff_service.h"
#include "server/api/people/team_service.h"
#include "server/api/routines/routine_service.h"
#include "server/api/services/access_service.h"
#include "server/api/services/alert_service.h"
#include "server/api/services/asking_service.h"
#include "server/api/services/care_plan_service.h"
#include "server/api/services/caseload_service.h"
#include "server/api/services/cohort_service.h"
#include "server/api/services/delivery_service.h"
#include "server/api/services/event_service.h"
#include "server/api/services/figures_service.h"
#include "server/api/services/follow_up_service.h"
#include "server/api/services/history_service.h"
#include "server/api/services/import_service.h"
#include "server/api/services/privacy_service.h"
#include "server/api/services/resident_service.h"
#include "server/api/services/safety_service.h"
#include "server/api/sign_in/sign_in_service.h"
#include "server/app/data_folder.h"
#include "server/app/fence.h"
#include "server/app/metrics_page.h"
#include "server/app/start_up.h"
#include "server/derived/version.h"
#include "server/engine/channels/pretence.h"
#include "server/engine/monitor/monitor.h"
#include "server/engine/privacy/retention.h"
#include "server/records/people/details_book.h"
#include "server/records/people/staff_book.h"
#include "server/storage/migrations.h"
#include "server/storage/postgres/active_store.h"

namespace hearth::server {
// Each part uses only those above it, so they stop in a safe order.
struct Server::Parts {
  Parts(Options options, const Clock& clock, std::shared_ptr<Store> opened,
        alerting::DeliveryConfig given)
      : options(std::move(options)),
        clock(clock),
        store(std::move(opened)),
        config(std::move(given)) {}

  absl::Status Load() {
    // A node's own tables have a version of their own, so that an upgraded standby stays warm.
    const auto is_in_record = [](Table table) { return !IsRecomputed(table); };
    RETURN_IF_ERROR(
        OutdateDerived(*store, kDerivedVersion, options.shared_store ? +is_in_record : IsDerived));
    ASSIGN_OR_RETURN(admin_token, tokens.Load(options.data_dir / kAdminTokenFile));
    TrustIssuer();
    RETURN_IF_ERROR(residents.Load());
    RETURN_IF_ERROR(alerts.Load());
    RETURN_IF_ERROR(HoldCurrentAlerts());
    // Damage in these is no reason to watch nobody. Health tells of it.
    for (const absl::Status& status :
         {staff.Load(), sessions.Load(), audit.Load(), erasure.Finish()}) {
      if (!absl::IsDataLoss(status)) RETURN_IF_ERROR(status);
    }
    RETURN_IF_ERROR(board.Load());
    for (const std::string& resident : alerts.with_damage()) board.NoteDamage(resident);
    return outbox.Load();
  }

  // The outbox and the watches are about to read each of them, and its messages, several times.
  absl::Status HoldCurrentAlerts() const {
    auto* const shared = dynamic_cast<ActiveStore*>(store.get());
    if (shared == nullptr) return absl::OkStatus();
    std::vector<Key> prefixes;
    alerts.VisitCurrent([&](const AlertBook::Brief& brief) {
      prefixes.push_back(Key(Table::kAlert).Add(brief.number));
      prefixes.push_back(Key(Table::kDelivery).Add(std::to_string(brief.number)));
    });
    const absl::Status status = shared->Hold(prefixes);
    // Damage is met again, and told of, where each is read.
    return absl::IsDataLoss(status) ? absl::OkStatus() : status;
  }

  void AddServices() {
    AddAccessService(api, tokens, sign_ins, residents, directory);
    AddSignInService(api, clock, tokens, sessions, sign_ins);
    AddPrivacyService(api, *store, residents, details, events, imports, summaries, alerts, tokens,
                      audit, erasure, directory);
    AddResidentService(api, clock, residents, writer, desk, directory);
    AddContactService(api, clock, residents, details);
    AddStaffService(api, clock, residents, directory, staff);
    AddTeamService(api, clock, residents, directory, staff, team_removal);
    AddSetUpService(api, directory, residents, writer, details, tokens);
    AddEventService(api, residents, events, ingest);
    AddImportService(api, residents, events, imports, ingest);
    AddHistoryService(api, residents, summaries, alerts);
    AddAssessmentService(api, clock, residents, summaries, peers, conclusions);
    AddExportService(api, clock, residents, directory, summaries, alerts);
    AddRoutineService(api, residents, summaries, results);
    AddCohortService(api, residents, summaries, profiles, cohort_models);
    AddAlertService(api, clock, residents, alerts, desk, directory);
    AddFollowUpService(api, clock, residents, staff, alerts, desk);
    AddCaseloadService(api, clock, residents, alerts, board, directory);
    AddFiguresService(api, clock, residents, directory, alerts, sight, options.keep_days);
    AddSafetyService(api, residents, summaries, general);
    AddCarePlanService(api, clock, residents, writer, events, summaries);
    AddAskingService(api, residents, questioner);
    AddFamilyService(api, residents, families, family_views, plans, mornings);
    AddRelativeService(api, residents, families, family_views, plans, outbox);
    AddDeliveryService(api, outbox, staff);
  }

  absl::Status PutInForce(alerting::DeliveryConfig next) {
    RETURN_IF_ERROR(outbox.Reconfigure(
        options.pretend ? WithPretendServers(std::move(next), own_url) : std::move(next)));
    TrustIssuer();
    return absl::OkStatus();
  }

  void TrustIssuer() {
    const auto provider = outbox.config()->openid;
    tokens.Trust(provider ? provider->issuer : "");
  }

  absl::Status StoreUses() {
    RETURN_IF_ERROR(sessions.Tidy());
    return tokens.StoreUses();
  }

  absl::Status Health() const {
    RETURN_IF_ERROR(store->lease());
    if (!store->health().ok()) return absl::UnavailableError("the store cannot be written");
    // Clients find the active node by its health, and no other could do better.
    if (store->damage().ok() || options.shared_store) return absl::OkStatus();
    return absl::UnavailableError("the store is damaged; see the log");
  }

  absl::StatusOr<HttpResponse> Scrape(const Certificate* certificate) {
    std::string page = options.more_metrics != nullptr ? MetricsText(*options.more_metrics) : "";
    page += CertificateMetrics(certificate);
    // Without the lease, the rest may be out of date.
    if (!store->lease().ok()) return HttpResponse{kMetricsType, std::move(page)};
    SetTokenExpiry(metrics, tokens);
    ASSIGN_OR_RETURN(const std::string own, MetricsPage(metrics, clock.Now(), *store, residents,
                                                        staff, alerts, board, options.data_dir));
    return HttpResponse{kMetricsType, own + page};
  }

  absl::Status ApplyRetention() {
    // What is deleted by a wrong clock cannot be put back.
    const ClockReading reading = jumps.Read();
    if (reading.jump != absl::ZeroDuration()) return absl::OkStatus();
    RETURN_IF_ERROR(results.DropOld());
    if (options.keep_days == 0) return absl::OkStatus();
    return DeleteOldData(options.keep_days, reading.now, *store, residents, events, imports, audit,
                         kept, board, desk, questioner);
  }

  const Options options;
  const Clock& clock;
  const std::shared_ptr<Store> store;
  alerting::DeliveryConfig config;  // The outbox takes it.
  prometheus::Registry metrics;
  prometheus::Gauge& config_is_current =
      Gauges(metrics, "hearth_config_last_reload_successful",
             "0 while the config file was last found faulty and the old one is in force, else 1.")
          .Add({}, 1);
  std::string admin_token;
  std::string own_url;              // Once it is served.
  alerting::GeneralModels general;  // Set before anything is monitored.

  // Records.
  Tokens tokens{clock, *store};
  Sessions sessions{clock, *store, tokens};
  Residents residents{*store};
  DetailsBook details{*store, residents};
  ConclusionsBook conclusions{*store, residents};
  FamilyBook families{clock, *store, residents, details};
  StaffBook staff{*store};
  Directory directory{residents, tokens, staff};
  EventLog events{*store};
  ImportLog imports{*store};
  AlertBook alerts{clock, *store};
  AuditTrail audit{clock, *store, residents};

  // What is derived from them.
  KeptData kept{*store};
  HomeWriter writer{clock, *store, residents, events, kept};
  DaySummaries summaries{clock, *store, residents, events, kept};
  KeptResults results{clock, *store, residents, summaries, kept};
  KeptHabits habits{*store, residents, summaries, kept, general};
  Profiles profiles{clock, events, summaries, results};
  CohortModelCache cohort_models{clock, residents, profiles};
  PeerFinder peers{clock, residents, events, summaries, results, profiles, cohort_models};
  StatusBoard board{clock, *store, residents, writer, summaries};
  HomeSight sight{clock, *store, summaries, board};

  // The engine.
  Outbox outbox{clock,
                *store,
                residents,
                staff,
                details,
                alerts,
                metrics,
                std::move(config),
                Fenced(*store, options.pretend ? PretendSender(options.pretend) : Send)};
  AlertDesk desk{clock, *store, alerts, outbox, metrics};
  Replies replies{clock, *store, alerts, audit, desk, outbox};
  Questioner questioner{clock, *store, residents, details, alerts, desk, outbox};
  DailyEvaluations evaluations{clock, *store, residents, summaries, alerts, desk, board, metrics};
  SafetyRounds rounds{residents, events, habits, alerts, desk, questioner, board, metrics};
  HubChecks hubs{residents, tokens, alerts, desk};
  ClockJumps jumps{clock};
  TimeMender mender{residents, alerts, writer, desk, board, rounds};
  Monitor monitor{jumps, residents, alerts, desk, board, evaluations, rounds, hubs, mender};
  Ingest ingest{jumps, residents, imports, writer, desk, board, rounds, metrics};
  Erasure erasure{*store, residents, events, imports, tokens, audit, kept, board, desk};
  FamilyViews family_views{clock, alerts, summaries, board};
  Plans plans{clock, families, writer, residents, staff, outbox};
  MorningMessages mornings{clock, residents, details, families, family_views, outbox};

  // The API.
  SignIns sign_ins{clock, tokens, sessions, directory, audit, metrics};
  OpenId openid{clock, sessions};
  AuditedAccess access{residents, alerts, sessions, families, audit};
  TeamRemoval team_removal{residents, directory, outbox, tokens, staff, writer};
  FencedAccess fenced_access{*store, access};
  Api api{options.shared_store ? static_cast<AccessCheck&>(fenced_access) : access, *store,
          metrics};
  std::unique_ptr<GrpcServer> grpc;
  std::unique_ptr<HttpServer> http;
  std::unique_ptr<HttpServer> metrics_http;
  std::jthread health_thread;
  std::jthread check_thread;
  std::jthread retention_thread;
  std::jthread cohort_thread;
  std::jthread morning_thread;
  std::jthread uses_thread;
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::~Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Open(const Options& options, const Clock& clock) {
  std::shared_ptr<Store> store = options.shared_store;
  if (!store) {
    RETURN_IF_ERROR(PrepareDataFolder(options, /*has_database=*/false));
    ASSIGN_OR_RETURN(
        store, Store::Open(options.data_dir / kStoreFolder, {.temporary = options.temporary}));
  }
  ASSIGN_OR_RETURN(alerting::DeliveryConfig config,
                   options.config ? *options.config : ReadConfig(options));
  auto parts = std::make_unique<Parts>(options, clock, std::move(store), std::move(config));
  ASSIGN_OR_RETURN(parts->general, LoadSafetyModels(options.safety_models));
  RETURN_IF_ERROR(parts->Load());
  parts->AddServices();
  ASSIGN_OR_RETURN(parts->grpc, GrpcServer::Start(parts->api, std::nullopt));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

std::shared_ptr<grpc::Channel> Server::Channel() const { return parts_->grpc->InProcessChannel(); }

const std::string& Server::admin_token() const { return parts_->admin_token; }

Store& Server::store() { return *parts_->store; }
Residents& Server::residents() { return parts_->residents; }
DetailsBook& Server::details() { return parts_->details; }
StaffBook& Server::staff() { return parts_->staff; }
const AlertBook& Server::alerts() const { return parts_->alerts; }
HomeWriter& Server::writer() { return parts_->writer; }
AlertDesk& Server::desk() { return parts_->desk; }
const prometheus::Registry& Server::metrics() const { return parts_->metrics; }

absl::StatusOr<Server::Listeners> Server::Serve(Listeners listeners,
                                                std::vector<HttpRoute> routes) {
  Parts& parts = *parts_;
  // Before anything can change an alert, so that no change goes untold.
  parts.desk.StartNotifying();
  parts.replies.OnLetterKey(
      [&parts](const v1::Letter& call, char key) { return parts.questioner.TakeKey(call, key); });
  parts.monitor.Start();

  const auto scrape = [&parts, certificate = listeners.http.certificate](const HttpRequest&) {
    return parts.Scrape(certificate.get());
  };
  const HttpRoute health = {"/healthz",
                            [&parts](const HttpRequest&) -> absl::StatusOr<HttpResponse> {
                              RETURN_IF_ERROR(parts.Health());
                              return HttpResponse{"text/plain", "ok\n"};
                            }};
  routes.push_back(health);
  std::ranges::move(
      SessionRoutes(parts.api, parts.tokens, parts.sign_ins, parts.openid, parts.outbox),
      std::back_inserter(routes));
  ASSIGN_OR_RETURN(parts.metrics_http,
                   HttpServer::Start(listeners.metrics, nullptr, {{"/metrics", scrape}, health}));
  routes.push_back(HookRoute(parts.api, parts.clock));
  std::ranges::move(ReplyRoutes(parts.replies, parts.outbox), std::back_inserter(routes));
  for (HttpRoute& route : routes) route = Fenced(*parts.store, std::move(route));
  // In place of the one without a port: two would compete to read each other's sockets.
  ASSIGN_OR_RETURN(parts.grpc, GrpcServer::Start(parts.api, listeners.grpc));
  ASSIGN_OR_RETURN(parts.http, HttpServer::Start(listeners.http, &parts.api, std::move(routes)));
  listeners.grpc.port = parts.grpc->port();
  listeners.http.port = parts.http->port();
  listeners.metrics.port = parts.metrics_http->port();

  parts.own_url = listeners.http.HttpUrl();
  if (parts.options.pretend) RETURN_IF_ERROR(parts.PutInForce(*parts.outbox.config()));
  parts.outbox.Start();
  const auto show_health = [&parts, was_serving = true](const auto&) mutable {
    const bool serves = parts.Health().ok();
    if (std::exchange(was_serving, serves) != serves) parts.grpc->SetServing(serves);
    return parts.store->health();
  };
  parts.health_thread = Repeat("A write", std::chrono::milliseconds(250), show_health);
  parts.check_thread =
      Repeat("Checking the store", std::chrono::hours(6), [&parts](const auto& stop) {
        GiveWayToAll();
        return parts.store->Check(stop);
      });
  parts.retention_thread =
      Repeat("Deleting old data", std::chrono::hours(6), [&parts](const auto& stop) {
        // It reads something of every home, which would hold up the first round.
        while (!parts.monitor.has_run_round()) {
          if (!SleepUnlessStopped(stop, std::chrono::milliseconds(50))) return absl::OkStatus();
        }
        return parts.ApplyRetention();
      });
  parts.morning_thread = Repeat("Sending morning messages", std::chrono::seconds(1),
                                [&parts](const auto&) { return parts.mornings.SendDue(); });
  parts.uses_thread = Repeat("Storing when tokens were used", std::chrono::minutes(1),
                             [&parts](const auto&) { return parts.StoreUses(); });
  parts.cohort_thread = Repeat("Fitting cohorts", std::chrono::minutes(10), [&parts](const auto&) {
    parts.cohort_models.FitAhead();
    return absl::OkStatus();
  });
  return listeners;
}

void Server::ReloadConfig() {
  const std::filesystem::path& file = parts_->options.config_file;
  if (file.empty()) {
    spdlog::warn("There is no config file to read again; start Hearth with --config");
    return;
  }
  absl::StatusOr<alerting::DeliveryConfig> config = ReadConfig(parts_->options);
  const absl::Status status =
      config.ok() ? parts_->PutInForce(*std::move(config)) : config.status();
  if (status.ok()) {
    spdlog::info("Read {} again", file.string());
  } else {
    spdlog::error("The old config stays in force: {}", std::string(status.message()));
  }
  parts_->config_is_current.Set(status.ok() ? 1 : 0);
}

std::shared_ptr<const alerting::DeliveryConfig> Server::config() const {
  return parts_->outbox.config();
}

bool Server::NeedsReopening() const {
  return !parts_->store->health().ok() && parts_->store->DiskWorks();
}

absl::Status Server::Run(const Replay& replay, SimulatedClock& clock) {
  if (!replay.safety_models.empty()) {
    ASSIGN_OR_RETURN(parts_->general, LoadSafetyModels(replay.safety_models));
  }
  parts_->questioner.Simulate(replay.answers);
  return parts_->monitor.Run(replay, clock, parts_->events, parts_->writer);
}

absl::Status Server::Step() {
  RETURN_IF_ERROR(parts_->monitor.Step());
  RETURN_IF_ERROR(parts_->StoreUses());
  return parts_->mornings.SendDue();
}

absl::Status Server::ApplyRetention() { return parts_->ApplyRetention(); }

}  // namespace hearth::server
