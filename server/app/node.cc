#include "server/app/node.h"

#include <spdlog/spdlog.h>

#include <optional>
#include <thread>
#include <utility>

#include "base/repeat.h"
#include "base/status_macros.h"
#include "server/app/data_folder.h"
#include "server/app/standby_listeners.h"
#include "server/app/start_up.h"
#include "server/derived/version.h"
#include "server/derived/warmer.h"
#include "server/engine/delivery/outage_notice.h"
#include "server/engine/metrics/metrics.h"
#include "server/records/people/staff_book.h"
#include "server/storage/migrations.h"
#include "server/storage/postgres/lease.h"

namespace hearth::server {
namespace {

constexpr std::chrono::milliseconds kLookEvery(200);
constexpr absl::Duration kFollowEvery = absl::Milliseconds(500);
// How often the staff are copied, and the active node looks at the database's set-up.
constexpr absl::Duration kChoresEvery = absl::Seconds(10);
// A node that could not serve leaves the lease to the others for this long.
const absl::Duration kRestAfterFailure = Term::kPassesAfter + absl::Seconds(1);

class Node {
 public:
  Node(NodeOptions options, const Clock& clock, const std::stop_token& stop,
       std::atomic<bool>& owes_reload, std::vector<DatabaseHost> hosts,
       alerting::GeneralModels general, alerting::DeliveryConfig config)
      : options_(std::move(options)),
        clock_(clock),
        stop_(stop),
        owes_reload_(owes_reload),
        general_(std::move(general)),
        database_(std::move(hosts)),
        config_(std::make_shared<const alerting::DeliveryConfig>(std::move(config))) {}

  absl::Status Run();

 private:
  absl::Status OpenOwnTables();
  // Gives no term if the node is stopped, or its own tables have failed.
  absl::StatusOr<std::optional<Term>> StandBy();
  absl::StatusOr<Lease::Sight> Look();
  std::jthread StartWarming();
  // Opens a server, and runs it until the node is stopped or the store fails.
  absl::Status Lead(const Term& term);
  absl::Status CatchUp(const Term& term, const Store& store);
  absl::Status RememberStaff(const Store& record);
  void ReloadConfig();
  void Announce(bool is_active);
  void NoteReached() { last_reached_ = absl::ToInt64Nanoseconds(Uptime()); }
  void TellOfOutage(OutageNotice& notice);

  prometheus::Gauge& Gauge(const char* name, const char* help) {
    return Gauges(metrics_, name, help).Add({});
  }

  NodeOptions options_;
  const Clock& clock_;
  const std::stop_token& stop_;
  std::atomic<bool>& owes_reload_;
  const alerting::GeneralModels general_;

  prometheus::Registry metrics_;
  prometheus::Gauge& active_ =
      Gauge("hearth_node_active", "1 while this node holds the lease and serves, else 0.");
  prometheus::Gauge& standing_by_ =
      Gauge("hearth_node_standing_by", "1 while this node follows the record and could take over.");
  prometheus::Gauge& cold_homes_ =
      Gauge("hearth_standby_cold_homes", "Homes whose derived data a standby has yet to compute.");
  prometheus::Gauge& epoch_ = Gauge("hearth_lease_epoch", "Rises each time the lease is taken.");
  prometheus::Gauge& reachable_ = Gauge(
      "hearth_record_reachable", "1 while this node makes commits or sees another's, else 0.");
  prometheus::Gauge& safe_ = Gauge("hearth_database_safe",
                                   "0 while the database's set-up could lose acknowledged writes.");

  Database database_;
  Lease lease_{database_, [this] { return stop_.stop_requested(); }};
  std::unique_ptr<OwnTables> own_;
  std::unique_ptr<StandbyListeners> standby_listeners_;
  std::optional<bool> announced_;
  std::optional<std::string> risk_;  // Nothing before the first look.
  absl::Duration rest_until_;
  std::atomic<int64_t> last_reached_ = absl::ToInt64Nanoseconds(Uptime());

  absl::Mutex mutex_;
  std::shared_ptr<const alerting::DeliveryConfig> config_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const alerting::Staffing> staffing_ ABSL_GUARDED_BY(mutex_);
  std::jthread warming_;
};

absl::Status Node::Run() {
  safe_.Set(1);
  RETURN_IF_ERROR(OpenOwnTables());
  OutageNotice notice(options_.name);
  const std::jthread telling =
      Repeat("Telling of an outage", std::chrono::seconds(1), [&](const std::stop_token&) {
        TellOfOutage(notice);
        return absl::OkStatus();
      });

  while (!stop_.stop_requested()) {
    if (!own_->health().ok()) {
      spdlog::error("This node's own tables are opened again: {}", own_->health().ToString());
      RETURN_IF_ERROR(OpenOwnTables());
      rest_until_ = Uptime() + kRestAfterFailure;
    }
    if (!standby_listeners_) {
      ASSIGN_OR_RETURN(standby_listeners_,
                       StandbyListeners::Start(options_.listeners, own_->store(), metrics_));
    }
    ASSIGN_OR_RETURN(const std::optional<Term> term, StandBy());
    if (!term) continue;
    spdlog::info("{} takes the lease, in epoch {}", options_.name, term->epoch);
    epoch_.Set(static_cast<double>(term->epoch));
    const absl::Status status = Lead(*term);
    active_.Set(0);
    if (announced_ == true) announced_.reset();
    if (!status.ok()) spdlog::error("{} gives way: {}", options_.name, status.ToString());
    if (!status.ok() && !absl::IsUnavailable(status)) rest_until_ = Uptime() + kRestAfterFailure;
    // A failure of this shows in their health.
    own_->DropUnsure().IgnoreError();
  }
  return absl::OkStatus();
}

absl::Status Node::OpenOwnTables() {
  const std::filesystem::path folder = options_.server.data_dir / kDerivedFolder;
  const bool is_damaged = own_ && absl::IsDataLoss(own_->health());
  warming_ = {};
  standby_listeners_.reset();
  own_.reset();
  if (std::error_code ignored; is_damaged) std::filesystem::remove_all(folder, ignored);
  ASSIGN_OR_RETURN(own_, OwnTables::Open(folder, kDerivedVersion));
  return RememberStaff(own_->store());
}

absl::StatusOr<Lease::Sight> Node::Look() {
  ASSIGN_OR_RETURN(Lease::Sight sight, lease_.Look());
  // Only a start is refused: later, to stop watching would be worse than the risk.
  if (!risk_ && !sight.syncs_its_disk) return absl::FailedPreconditionError(sight.risk);
  if (std::exchange(risk_, sight.risk) != sight.risk && !sight.risk.empty()) {
    spdlog::error("UNSAFE: {}", sight.risk);
  }
  safe_.Set(sight.risk.empty() ? 1 : 0);
  epoch_.Set(static_cast<double>(sight.epoch));
  return sight;
}

absl::StatusOr<std::optional<Term>> Node::StandBy() {
  absl::Status before;
  do {
    if (owes_reload_.exchange(false)) ReloadConfig();
    const absl::StatusOr<Lease::Sight> sight = Look();
    absl::Status status = sight.status();
    if (absl::IsFailedPrecondition(status)) return status;
    if (sight.ok() && Uptime() >= rest_until_) {
      absl::StatusOr<std::optional<Term>> term = lease_.Take(*sight, *own_, options_.name);
      if (term.ok() && *term) return term;
      status = term.status();
    }
    if (sight.ok() && sight->has_new_commit && !sight->holder.empty() &&
        sight->holder != own_->id()) {
      NoteReached();
    }
    if (sight.ok() && !warming_.joinable()) warming_ = StartWarming();
    if (!status.ok() && status != before && !stop_.stop_requested()) {
      spdlog::error("Cannot use the database: {}", std::string(status.message()));
    }
    before = status;
    Announce(/*is_active=*/false);
  } while (own_->health().ok() && SleepUnlessStopped(stop_, kLookEvery));
  return std::nullopt;
}

std::jthread Node::StartWarming() {
  return std::jthread([this](const std::stop_token& stop) {
    Follower follower(database_, *own_, [&] { return stop.stop_requested(); });
    Warmer warmer(clock_, follower, general_);
    absl::Duration next_chores;
    const auto step = [&]() -> absl::Status {
      RETURN_IF_ERROR(warmer.Follow());
      cold_homes_.Set(warmer.CountCold());
      standing_by_.Set(1);
      if (Uptime() >= next_chores) {
        RETURN_IF_ERROR(follower.Read([&](Store& record) { return RememberStaff(record); }));
        next_chores = Uptime() + kChoresEvery;
      }
      return warmer.WarmSome(stop);
    };
    for (absl::Status before; !stop.stop_requested();) {
      const absl::Duration next = Uptime() + kFollowEvery;
      const absl::Status status = step();
      if (!status.ok()) standing_by_.Set(0);
      // The looks at the lease tell of a database that is unavailable.
      if (std::exchange(before, status) != status && !status.ok() && !absl::IsUnavailable(status)) {
        spdlog::error("Following the record failed: {}", status.ToString());
      }
      SleepUnlessStopped(stop, absl::ToChronoNanoseconds(next - Uptime()));
    }
    standing_by_.Set(0);
    cold_homes_.Set(0);
  });
}

absl::Status Node::CatchUp(const Term& term, const Store& store) {
  Follower follower(database_, *own_, [&] { return !store.health().ok(); });
  return Warmer(clock_, follower, general_).Follow(term.first_commit.commit);
}

absl::Status Node::Lead(const Term& term) {
  // First, since it renews the lease while the rest is made ready.
  const std::shared_ptr<ActiveStore> store = ActiveStore::Start(clock_, database_, *own_, term);
  const std::stop_callback hurry(stop_, [&] { store->Hurry(); });
  warming_ = {};
  RETURN_IF_ERROR(CatchUp(term, *store));
  RETURN_IF_ERROR(store->Load());
  RETURN_IF_ERROR(Migrate(*store, Migrations()));

  Server::Options options = options_.server;
  options.shared_store = store;
  options.more_metrics = &metrics_;
  {
    const absl::MutexLock lock(&mutex_);
    options.config = config_;
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Open(options, clock_));
  standby_listeners_.reset();
  RETURN_IF_ERROR(server->Serve(options_.listeners, options_.routes(*server)).status());
  active_.Set(1);
  Announce(/*is_active=*/true);

  absl::Duration next_chores;
  do {
    const bool holds = store->lease().ok();
    active_.Set(holds ? 1 : 0);
    if (!holds) continue;
    NoteReached();
    if (owes_reload_.exchange(false)) {
      server->ReloadConfig();
      const absl::MutexLock lock(&mutex_);
      config_ = std::make_shared<const alerting::DeliveryConfig>(*server->config());
    }
    if (Uptime() >= next_chores) {
      next_chores = Uptime() + kChoresEvery;
      RememberStaff(*store).IgnoreError();
      Look().status().IgnoreError();
    }
  } while (store->health().ok() && SleepUnlessStopped(stop_, kLookEvery));
  return store->health();
}

absl::Status Node::RememberStaff(const Store& record) {
  RETURN_IF_ERROR(own_->Remember(record, Table::kStaff));
  StaffBook book(own_->store());
  book.Load().IgnoreError();  // It holds what could be read.
  const absl::MutexLock lock(&mutex_);
  staffing_ = book.Now();
  return absl::OkStatus();
}

void Node::ReloadConfig() {
  if (options_.server.config_file.empty()) return;
  absl::StatusOr<alerting::DeliveryConfig> config = ReadConfig(options_.server);
  if (!config.ok()) {
    spdlog::error("The old config stays in force: {}", std::string(config.status().message()));
    return;
  }
  spdlog::info("Read {} again", options_.server.config_file.string());
  const absl::MutexLock lock(&mutex_);
  config_ = std::make_shared<const alerting::DeliveryConfig>(*std::move(config));
}

void Node::Announce(bool is_active) {
  if (std::exchange(announced_, is_active) != is_active) {
    options_.announce(options_.listeners, is_active);
  }
}

void Node::TellOfOutage(OutageNotice& notice) {
  const absl::Duration unreached = Uptime() - absl::Nanoseconds(last_reached_.load());
  reachable_.Set(unreached < Term::kPassesAfter ? 1 : 0);
  const absl::MutexLock lock(&mutex_);
  notice.Step(clock_.Now(), unreached, *config_, *staffing_);
}

}  // namespace

absl::Status RunNode(NodeOptions options, const Clock& clock, const std::stop_token& stop,
                     std::atomic<bool>& owes_reload) {
  // What would stop the server must show now, and not at a takeover.
  ASSIGN_OR_RETURN(std::vector<DatabaseHost> hosts, ParseDatabaseAddress(options.database));
  ASSIGN_OR_RETURN(alerting::DeliveryConfig config, ReadConfig(options.server));
  ASSIGN_OR_RETURN(alerting::GeneralModels general, LoadSafetyModels(options.server.safety_models));
  RETURN_IF_ERROR(PrepareDataFolder(options.server, /*has_database=*/true));
  return Node(std::move(options), clock, stop, owes_reload, std::move(hosts), std::move(general),
              std::move(config))
      .Run();
}

}  // namespace hearth::server
