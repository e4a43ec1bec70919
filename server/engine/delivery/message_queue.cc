#include "server/engine/delivery/message_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

constexpr int kAttemptsKept = 20;

}  // namespace

alerting::Case CaseOf(const Residents& residents, v1::Alert alert) {
  alerting::Case about{std::move(alert)};
  const auto add = [&](const std::string& id) {
    if (absl::StatusOr<HomePtr> home = residents.Find(id); home.ok()) {
      about.homes.push_back(*std::move(home));
    }
  };
  if (about.alert.resident().empty()) {
    std::ranges::for_each(about.alert.homes(), add);
  } else {
    add(about.alert.resident());
  }
  return about;
}

absl::StatusOr<alerting::Case> MessageQueue::Read(const std::string& alert) const {
  ASSIGN_OR_RETURN(v1::Alert stored, alerts_.Get(alert));
  return CaseOf(residents_, std::move(stored));
}

absl::Status MessageQueue::Load(const Told& told) {
  ASSIGN_OR_RETURN(std::set<std::string> alerts, AlertsWithOwedMessages(store_));
  alerts_.VisitCurrent(
      [&](const AlertBook::Brief& brief) { alerts.insert(std::to_string(brief.number)); });
  for (const std::string& alert : alerts) {
    ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store_, alert));
    for (const v1::OutboxMessage& message : messages) {
      if (IsUnsent(message)) Insert(message);
    }
    ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
    RETURN_IF_ERROR(Reroute(about, told));
  }
  return Save();
}

absl::Status MessageQueue::Admit(const std::string& alert,
                                 const std::vector<v1::OutboxMessage>& messages) {
  for (const v1::OutboxMessage& message : messages) {
    if (IsUnsent(message)) Insert(message);
    if (message.delivery().reason() == alerting::kUnrouted) {
      spdlog::warn("No route matches alert {}, so nobody is told", alert);
    }
  }
  ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
  // Homes can join a fleet alert without making it worse, and their teams have not been told.
  if (about.alert.resident().empty()) return Reroute(about);
  Review(about);
  return absl::OkStatus();
}

absl::Status MessageQueue::Reroute(const alerting::Case& about, const Told& told) {
  const v1::Alert& alert = about.alert;
  Review(about);
  ASSIGN_OR_RETURN(const auto stored, MessagesAbout(store_, alert.id()));
  const int latest = alerting::NeedsAttention(alert) ? alerting::LatestNews(alert) : -1;
  std::set<int> entries;
  if (latest >= 0) entries.insert(latest);
  std::map<std::string, const v1::OutboxMessage*> known;
  for (const v1::OutboxMessage& message : stored) {
    // The alert may have changed again since it was read. Those messages are admitted later.
    if (message.entry() >= alert.history_size()) continue;
    known[message.delivery().id()] = &message;
    if (IsUnsent(message) || message.withdrawn()) entries.insert(message.entry());
  }
  OfAlert& queued = by_alert_[alert.id()];
  for (const auto& [id, each] : queued) known[id] = &each.message;

  std::set<std::string> planned;
  for (const int entry : entries) {
    for (const v1::OutboxMessage& message : alerting::PlanMessages(config_, about, entry)) {
      const std::string& id = message.delivery().id();
      planned.insert(id);
      const v1::OutboxMessage* old = known[id];
      if (old == nullptr) {
        if (!alerting::IsOvertaken(message, alert)) changed_.insert(&Insert(message));
      } else if (old->withdrawn() || (IsUnsent(*old) && queued.contains(id))) {
        Replan(Insert(*old), message);
      } else if (told && entry == latest &&
                 old->delivery().state() == v1::DELIVERY_STATE_DELIVERED) {
        told(config_.recipients.find(message.delivery().recipient())->second, alert.id());
      }
    }
  }

  const bool routed = alerting::IsRouted(config_, about);
  for (const auto& [id, old] : known) {
    if (old == nullptr || planned.contains(id)) continue;
    if (old->withdrawn() || (IsUnsent(*old) && queued.contains(id))) {
      Withdraw(Insert(*old), !routed);
    }
  }
  Review(about);
  if (queued.empty()) by_alert_.erase(alert.id());
  return absl::OkStatus();
}

absl::Status MessageQueue::RetryUnrouted() {
  if (config_.routes.empty()) return absl::OkStatus();
  for (const std::string& alert : std::set(unrouted_)) {
    ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
    if (alerting::IsRouted(config_, about)) RETURN_IF_ERROR(Reroute(about));
  }
  return absl::OkStatus();
}

void MessageQueue::Forget(const std::string& alert) {
  unrouted_.erase(alert);
  if (const auto found = by_alert_.find(alert); found != by_alert_.end()) {
    for (auto& [id, queued] : found->second) {
      queued.erased = true;
      Cancel(queued);
    }
  }
}

MessageQueue::Queued& MessageQueue::Insert(const v1::OutboxMessage& message) {
  const auto to = config_.recipients.find(message.delivery().recipient());
  const Queued queued{message, to == config_.recipients.end() ? nullptr : &to->second};
  return by_alert_[message.alert()].try_emplace(message.delivery().id(), queued).first->second;
}

// The back-off starts again too: whoever restarted the service may have mended the fault.
void MessageQueue::Replan(Queued& queued, const v1::OutboxMessage& planned) {
  if (queued.in_flight) return;
  v1::OutboxMessage old = std::exchange(queued.message, planned);
  v1::Delivery& delivery = *queued.message.mutable_delivery();
  delivery.mutable_attempts()->Swap(old.mutable_delivery()->mutable_attempts());
  if (old.delivery().state() == v1::DELIVERY_STATE_RETRYING) {
    delivery.set_state(v1::DELIVERY_STATE_RETRYING);
  }
  changed_.insert(&queued);
}

void MessageQueue::Withdraw(Queued& queued, bool still_owed) {
  if (queued.in_flight) return;
  if (!queued.message.withdrawn()) {
    spdlog::warn("No route leads from alert {} to \"{}\" any more, so its message is withdrawn",
                 queued.message.alert(), queued.message.delivery().recipient());
    AddAttempt(queued, "no route leads to this recipient any more");
  }
  queued.message.set_withdrawn(true);
  if (still_owed) still_owed_.insert(&queued);
  Cancel(queued);
}

void MessageQueue::Review(const alerting::Case& about) {
  const std::string& alert = about.alert.id();
  if (alerting::NeedsAttention(about.alert) && !alerting::IsRouted(config_, about)) {
    unrouted_.insert(alert);
  } else {
    unrouted_.erase(alert);
  }
  const auto found = by_alert_.find(alert);
  if (found == by_alert_.end()) return;
  for (auto& [id, queued] : found->second) {
    if (!queued.in_flight && IsUnsent(queued.message) &&
        alerting::IsOvertaken(queued.message, about.alert)) {
      Cancel(queued);
    }
  }
}

void MessageQueue::AddAttempt(Queued& queued, const std::string& error) {
  auto& attempts = *queued.message.mutable_delivery()->mutable_attempts();
  if (attempts.size() == kAttemptsKept) attempts.erase(attempts.begin());
  v1::DeliveryAttempt& attempt = *attempts.Add();
  *attempt.mutable_time() = ToProto(clock_.Now());
  attempt.set_error(error);
}

void MessageQueue::Settle(Queued& queued, v1::DeliveryState state) {
  queued.message.mutable_delivery()->set_state(state);
  queued.message.mutable_delivery()->clear_next_attempt_time();
  changed_.insert(&queued);
}

void MessageQueue::MarkDelivered(Queued& queued) {
  AddAttempt(queued, "");
  Settle(queued, v1::DELIVERY_STATE_DELIVERED);
}

void MessageQueue::MarkFailed(Queued& queued, const std::string& error, absl::Time next_attempt) {
  AddAttempt(queued, error);
  queued.message.set_failures(queued.message.failures() + 1);
  queued.message.mutable_delivery()->set_state(v1::DELIVERY_STATE_RETRYING);
  Postpone(queued, next_attempt);
}

void MessageQueue::Postpone(Queued& queued, absl::Time next_attempt) {
  *queued.message.mutable_delivery()->mutable_next_attempt_time() = ToProto(next_attempt);
  changed_.insert(&queued);
}

void MessageQueue::Cancel(Queued& queued) { Settle(queued, v1::DELIVERY_STATE_CANCELLED); }

absl::Status MessageQueue::Save() {
  Batch batch = batch_;
  for (const Queued* queued : changed_) {
    if (queued->erased) continue;
    PutMessage(queued->message, IsUnsent(queued->message) || still_owed_.contains(queued), batch);
  }
  if (!batch.empty()) RETURN_IF_ERROR(store_.Write(batch));

  for (const Queued* queued : changed_) {
    if (IsUnsent(queued->message) || queued->in_flight) continue;
    const auto of_alert = by_alert_.find(queued->message.alert());
    of_alert->second.erase(of_alert->second.find(queued->message.delivery().id()));
    if (of_alert->second.empty()) by_alert_.erase(of_alert);
  }
  changed_.clear();
  still_owed_.clear();
  batch_ = {};
  return absl::OkStatus();
}

}  // namespace hearth::server
