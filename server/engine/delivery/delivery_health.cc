#include "server/engine/delivery/delivery_health.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <vector>

#include "base/times.h"
#include "server/engine/delivery/route_problems.h"
#include "server/engine/metrics/metrics.h"

namespace hearth::server {
namespace {

constexpr size_t kMostFailingListed = 100;
// The rest are counted.
constexpr size_t kMostFailingInProblems = 5;
// An address from the records may since have been corrected, and then it is never tried again.
constexpr absl::Duration kPersonFailsFor = absl::Hours(24);

}  // namespace

// A recipient's name is no label, because it may say who the resident is.
struct DeliveryHealth::Metrics {
  struct OfChannel {
    prometheus::Counter& successes;
    prometheus::Counter& failures;
    prometheus::Gauge& failing;
  };

  explicit Metrics(prometheus::Registry& registry)
      : messages(Gauges(registry, "hearth_outbox_messages", "Messages not yet sent.")),
        waiting(messages.Add({{"state", "waiting"}})),
        retrying(messages.Add({{"state", "retrying"}})),
        routes(Gauges(registry, "hearth_delivery_routes", "Routes set up.").Add({})),
        unrouted(Gauges(registry, "hearth_unrouted_alerts", "Open alerts that no route matches.")
                     .Add({})),
        last_round(Gauges(registry, "hearth_last_dispatch_timestamp_seconds",
                          "When the outbox last looked for messages to send.")
                       .Add({})) {
    auto& attempts =
        Counters(registry, "hearth_delivery_attempts_total", "Attempts to send a message.");
    auto& failing = Gauges(registry, "hearth_delivery_failing_recipients",
                           "Recipients with a failed last attempt or a message to retry.");
    for (const std::string_view name : alerting::kChannelNames) {
      const std::string channel(name);
      channels.push_back({attempts.Add({{"channel", channel}, {"result", "success"}}),
                          attempts.Add({{"channel", channel}, {"result", "failure"}}),
                          failing.Add({{"channel", channel}})});
    }
  }

  prometheus::Family<prometheus::Gauge>& messages;
  prometheus::Gauge& waiting;
  prometheus::Gauge& retrying;
  prometheus::Gauge& routes;
  prometheus::Gauge& unrouted;
  prometheus::Gauge& last_round;
  std::vector<OfChannel> channels;
};

DeliveryHealth::DeliveryHealth(const Clock& clock, const Residents& residents,
                               const StaffBook& staff, const FamilyTies& ties,
                               const alerting::DeliveryConfig& config,
                               prometheus::Registry& metrics)
    : clock_(clock),
      residents_(residents),
      staff_(staff),
      ties_(ties),
      config_(config),
      metrics_(std::make_unique<Metrics>(metrics)) {
  metrics_->routes.Set(static_cast<double>(config.routes.size()));
}

DeliveryHealth::~DeliveryHealth() = default;

void DeliveryHealth::NoteAttempt(const alerting::Recipient& to, const SendResult& result) {
  const Metrics::OfChannel& channel = metrics_->channels[static_cast<int>(to.channel)];
  if (!result.error.empty()) {
    channel.failures.Increment();
    return NoteFailing(to, result);
  }
  channel.successes.Increment();
  const absl::MutexLock lock(&mutex_);
  attempts_[&to].success = clock_.Now();
  if (last_failed_.erase(&to) > 0) spdlog::info("Messages reach \"{}\" again", to.name);
}

void DeliveryHealth::NoteFailing(const alerting::Recipient& to, const SendResult& result) {
  // One relative's wrong number is no fault of the service, and may never be tried again.
  if (!to.is_in_config && to.audience != alerting::Audience::kCarer &&
      result.fault == Fault::kFinal)
    return;
  const absl::MutexLock lock(&mutex_);
  LastAttempts& last = attempts_[&to];
  last.failure = clock_.Now();
  last.error = result.ErrorWithReason();
  if (last_failed_.insert(&to).second) {
    spdlog::warn("Cannot reach \"{}\": {}", to.name, result.error);
  }
}

void DeliveryHealth::SetBacklogs(Backlogs backlogs, int unrouted_alerts) {
  const absl::MutexLock lock(&mutex_);
  backlogs_ = std::move(backlogs);
  unrouted_alerts_ = unrouted_alerts;
  const absl::Time lapsed = clock_.Now() - kPersonFailsFor;
  for (auto to = last_failed_.begin(); to != last_failed_.end();) {
    const bool has_lapsed = !(*to)->is_in_config && attempts_[*to].failure < lapsed;
    to = has_lapsed ? last_failed_.erase(to) : std::next(to);
  }

  const Backlog total = Total();
  metrics_->waiting.Set(total.waiting);
  metrics_->retrying.Set(total.retrying);
  metrics_->unrouted.Set(unrouted_alerts);
  metrics_->last_round.Set(static_cast<double>(absl::ToUnixSeconds(clock_.Now())));
  std::vector<int> failing(metrics_->channels.size());
  for (const alerting::Recipient* recipient : Failing()) {
    ++failing[static_cast<int>(recipient->channel)];
  }
  for (size_t i = 0; i < failing.size(); ++i) metrics_->channels[i].failing.Set(failing[i]);
}

std::set<const alerting::Recipient*> DeliveryHealth::Failing() const {
  std::set<const alerting::Recipient*> failing = last_failed_;
  for (const auto& [recipient, backlog] : backlogs_) {
    if (backlog.retrying > 0 || backlog.is_stalled) failing.insert(recipient);
  }
  return failing;
}

DeliveryHealth::Backlog DeliveryHealth::Total() const {
  Backlog total;
  for (const auto& [recipient, backlog] : backlogs_) {
    total.waiting += backlog.waiting;
    total.retrying += backlog.retrying;
  }
  return total;
}

v1::Recipient DeliveryHealth::Describe(const alerting::Recipient& recipient) const {
  v1::Recipient shown;
  shown.set_name(recipient.name);
  shown.set_channel(NameOf(recipient.channel));
  const std::string own = recipient.is_in_config ? recipient.email + recipient.phone : "";
  shown.set_address(own.empty() ? recipient.endpoint.server : own);
  shown.set_audience(NameOf(recipient.audience));

  const absl::MutexLock lock(&mutex_);
  bool is_stalled = false;
  if (const auto found = backlogs_.find(&recipient); found != backlogs_.end()) {
    is_stalled = found->second.is_stalled;
    shown.set_waiting(found->second.waiting);
    shown.set_retrying(found->second.retrying);
  }
  shown.set_failing(shown.retrying() > 0 || is_stalled || last_failed_.contains(&recipient));
  if (const auto found = attempts_.find(&recipient); found != attempts_.end()) {
    const LastAttempts& last = found->second;
    if (last.success > absl::InfinitePast()) {
      *shown.mutable_last_success_time() = ToProto(last.success);
    }
    if (!last.error.empty()) *shown.mutable_last_failure_time() = ToProto(last.failure);
    shown.set_last_error(last.error);
  }
  if (is_stalled) shown.set_last_error("the server has not answered for over a minute");
  return shown;
}

v1::DeliveryHealth DeliveryHealth::Summary() const {
  v1::DeliveryHealth health;
  std::vector<const alerting::Recipient*> failing;
  {
    const absl::MutexLock lock(&mutex_);
    const Backlog total = Total();
    health.set_waiting(total.waiting);
    health.set_retrying(total.retrying);
    health.set_unrouted_alerts(unrouted_alerts_);
    std::ranges::copy(Failing(), std::back_inserter(failing));
  }
  AddRouteProblems(config_, residents_, *staff_.Now(), clock_.Now(), ties_, health);

  std::ranges::sort(failing, {}, &alerting::Recipient::name);
  for (size_t i = 0; i < std::min(failing.size(), kMostFailingListed); ++i) {
    const v1::Recipient& shown = *health.add_failing() = Describe(*failing[i]);
    if (i >= kMostFailingInProblems) continue;
    health.add_problems(fmt::format("Messages are not reaching \"{}\"{}{}", shown.name(),
                                    shown.last_error().empty() ? "." : ": ", shown.last_error()));
  }
  if (failing.size() > kMostFailingInProblems) {
    health.add_problems(fmt::format("{} recipients are failing in all.", failing.size()));
  }
  return health;
}

void DeliveryHealth::WarnOfRoutes() const {
  const v1::DeliveryHealth health = Summary();
  if (health.routes() == 0) {
    spdlog::warn("{}", health.problems(0));
  } else if (!health.problems().empty()) {
    spdlog::warn("The routes need putting right: `hearth routes list` says how");
  }
}

}  // namespace hearth::server
