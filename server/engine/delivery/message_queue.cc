#include "server/engine/delivery/message_queue.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "alerting/routing/message_plan.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/secrets.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

constexpr int kAttemptsKept = 20;
// Longer than it takes to find a phone and act, and well short of a shift.
constexpr absl::Duration kReplyWithin = absl::Hours(2);
// 132 bits, and short enough for a text.
constexpr size_t kLinkSecretLength = 22;

// The routes do not plan these, and so cannot plan them again.
bool IsOffRoute(const v1::OutboxMessage& message) {
  return message.has_letter() || message.delivery().step() > 0;
}

}  // namespace

absl::StatusOr<alerting::Case> MessageQueue::Read(const std::string& alert) const {
  ASSIGN_OR_RETURN(v1::Alert stored, alerts_.Get(alert));
  alerting::Case about = cases_.CaseOf(std::move(stored));
  if (const auto found = refusals_.find(alert); found != refusals_.end()) {
    about.refusals = found->second;
  }
  return about;
}

absl::StatusOr<std::vector<v1::OutboxMessage>> MessageQueue::MessagesOf(
    const std::string& alert) const {
  ASSIGN_OR_RETURN(auto messages, MessagesAbout(store_, alert));
  const auto queued = by_alert_.find(alert);
  if (queued == by_alert_.end()) return messages;
  std::erase_if(messages,
                [&](const auto& each) { return queued->second.contains(each.delivery().id()); });
  for (const auto& [id, each] : queued->second) messages.push_back(each.message);
  return messages;
}

absl::Status MessageQueue::Load(const Told& told) {
  ASSIGN_OR_RETURN(std::set<std::string> alerts, AlertsWithOwedMessages(store_));
  alerts_.VisitCurrent(
      [&](const AlertBook::Brief& brief) { alerts.insert(std::to_string(brief.number)); });
  for (const std::string& alert : alerts) {
    const absl::StatusOr<alerting::Case> about =
        HoldsLetters(alert) ? alerting::Case() : Read(alert);
    if (absl::IsDataLoss(about.status())) continue;  // The damage gets an alert of its own.
    RETURN_IF_ERROR(about.status());
    ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store_, alert));
    for (const v1::OutboxMessage& message : messages) {
      if (IsUnsent(message)) Resume(message);
    }
    if (!HoldsLetters(alert)) RETURN_IF_ERROR(PlanAgain(*about, {.told = told}));
  }
  return Save();
}

void MessageQueue::Resume(const v1::OutboxMessage& message) {
  if (message.dialling()) {
    GiveUp(Insert(message), v1::DELIVERY_STATE_UNCERTAIN,
           "Hearth stopped while this call was being placed");
  } else if (IsOffRoute(message)) {
    Add(message);
  } else {
    Insert(message);
  }
}

void MessageQueue::Add(const v1::OutboxMessage& message) {
  Postpone(Insert(message), clock_.Now());
}

absl::StatusOr<MessageQueue::Queued*> MessageQueue::Fetch(const std::string& alert,
                                                          const std::string& id) {
  if (!by_alert_.contains(alert) || !by_alert_.at(alert).contains(id)) {
    ASSIGN_OR_RETURN(const v1::OutboxMessage stored, StoredMessage(store_, alert, id));
    Insert(stored);
  }
  Queued* const queued = &by_alert_.at(alert).at(id);
  changed_.insert(queued);
  return queued;
}

absl::Status MessageQueue::AdmitStored(const std::string& alert) {
  ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
  ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store_, alert));
  for (const v1::OutboxMessage& message : messages) {
    if (IsUnsent(message)) Insert(message);
  }
  return Reroute(about);
}

absl::Status MessageQueue::Admit(const std::string& alert,
                                 const std::vector<v1::OutboxMessage>& messages) {
  for (const v1::OutboxMessage& message : messages) {
    if (IsUnsent(message)) {
      v1::OutboxMessage& queued = Insert(message).message;
      if (clock_.doubts()) *queued.mutable_corrected_entry_time() = ToProto(clock_.Now());
    }
    if (message.delivery().reason() == alerting::kUnrouted) {
      spdlog::warn("No route matches alert {}, so nobody is told", alert);
    }
  }
  ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
  const auto is_ahead = [&](const v1::AlertEntry& entry) {
    return FromProto(entry.time()) > clock_.Now() + OutboxClock::kTolerance;
  };
  // Homes can join a fleet alert without making it worse, and their teams have not been told.
  // And the chain may have taken a step since the word to stand down was planned.
  if (about.alert.resident().empty() || clock_.doubts() ||
      std::ranges::any_of(messages, &v1::OutboxMessage::has_to) ||
      std::ranges::any_of(about.alert.history(), is_ahead)) {
    return Reroute(about);
  }
  Review(about);
  return absl::OkStatus();
}

// An entry keeps the time that a wrong clock gave it, so its messages carry the right one.
std::vector<v1::OutboxMessage> MessageQueue::PlanEntry(alerting::Case& about, int entry,
                                                       const Known& known,
                                                       absl::Duration jump) const {
  google::protobuf::Timestamp& recorded = *about.alert.mutable_history(entry)->mutable_time();
  std::optional<absl::Time> corrected;
  for (const auto& [id, message] : known) {
    if (message->entry() != entry || !message->has_corrected_entry_time()) continue;
    corrected = std::min(corrected.value_or(absl::InfiniteFuture()),
                         FromProto(message->corrected_entry_time()));
  }
  absl::Time time = corrected.value_or(FromProto(recorded)) + jump;
  if (time > clock_.Now() + OutboxClock::kTolerance) time = clock_.Now();
  const bool is_corrected = time != FromProto(recorded);
  recorded = ToProto(time);
  std::vector<v1::OutboxMessage> messages = alerting::PlanMessages(config_, about, entry);
  for (v1::OutboxMessage& message : messages) {
    if (is_corrected) *message.mutable_corrected_entry_time() = recorded;
  }
  return messages;
}

absl::Status MessageQueue::PlanAgain(alerting::Case about, const Occasion& occasion) {
  const v1::Alert& alert = about.alert;
  Review(about);
  ASSIGN_OR_RETURN(const auto stored, MessagesAbout(store_, alert.id()));
  const int latest = alerting::NeedsAttention(alert) ? alerting::LatestNews(alert) : -1;
  std::set<int> entries;
  if (latest >= 0) entries.insert(latest);
  Known known;
  for (const v1::OutboxMessage& message : stored) {
    // The alert may have changed again since it was read. Those messages are admitted later.
    if (message.entry() >= alert.history_size()) continue;
    known[message.delivery().id()] = &message;
    if (IsOffRoute(message)) continue;
    if (IsUnsent(message) || message.withdrawn()) entries.insert(message.entry());
  }
  OfAlert& queued = by_alert_[alert.id()];
  for (const auto& [id, each] : queued) known[id] = &each.message;
  for (const auto& [id, message] : known) about.Note(*message);
  if (!about.refusals.empty()) refusals_[alert.id()] = about.refusals;

  std::set<std::string> planned;
  for (const int entry : entries) {
    const bool is_told_again = occasion.told && entry == latest;
    for (const v1::OutboxMessage& message : PlanEntry(about, entry, known, occasion.jump)) {
      const std::string& id = message.delivery().id();
      planned.insert(id);
      const auto found = known.find(id);
      if (found == known.end()) {
        if (!alerting::IsOvertaken(message, alert)) changed_.insert(&Insert(message));
        continue;
      }
      const v1::OutboxMessage& old = *found->second;
      const v1::DeliveryState state = old.delivery().state();
      if (old.withdrawn() || (IsUnsent(old) && queued.contains(id)) ||
          (is_told_again && state == v1::DELIVERY_STATE_REFUSED)) {
        Replan(Insert(old), message, occasion);
      } else if (is_told_again && state == v1::DELIVERY_STATE_DELIVERED) {
        occasion.told(config_.recipients.at(message.delivery().recipient()), alert.id());
      }
    }
  }

  const bool routed = alerting::IsRouted(config_, about);
  for (const auto& [id, old] : known) {
    if (planned.contains(id) || IsOffRoute(*old)) continue;
    if (old->withdrawn() || (IsUnsent(*old) && queued.contains(id))) {
      Withdraw(Insert(*old), !routed);
    }
  }
  Review(about);
  if (queued.empty()) by_alert_.erase(alert.id());
  return absl::OkStatus();
}

absl::Status MessageQueue::RerouteAll(absl::Duration jump) {
  std::set<std::string> alerts;
  for (auto& [alert, messages] : by_alert_) {
    alerts.insert(alert);
    for (auto& [id, queued] : messages) {
      queued.flight_start += jump;
      if (IsOffRoute(queued.message) && IsUnsent(queued.message)) Postpone(queued, clock_.Now());
    }
  }
  alerts_.VisitCurrent(
      [&](const AlertBook::Brief& brief) { alerts.insert(std::to_string(brief.number)); });
  return PlanEachAgain(alerts, {.jump = jump});
}

absl::Status MessageQueue::CallOnSecondContacts() {
  return PlanEachAgain(std::exchange(newly_refused_, {}), {});
}

// One that cannot be read holds up no other.
absl::Status MessageQueue::PlanEachAgain(const std::set<std::string>& alerts,
                                         const Occasion& occasion) {
  absl::Status status;
  for (const std::string& alert : alerts) {
    absl::StatusOr<alerting::Case> about = Read(alert);
    if (absl::IsNotFound(about.status())) continue;  // Just erased.
    status.Update(about.ok() ? PlanAgain(*std::move(about), occasion) : about.status());
  }
  return status;
}

absl::Status MessageQueue::RetryUnrouted() {
  if (config_.routes.empty() && config_.servers.empty()) return absl::OkStatus();
  for (const std::string& alert : std::set(unrouted_)) {
    ASSIGN_OR_RETURN(const alerting::Case about, Read(alert));
    if (alerting::IsRouted(config_, about)) RETURN_IF_ERROR(Reroute(about));
  }
  return absl::OkStatus();
}

void MessageQueue::Forget(const std::string& alert) {
  unrouted_.erase(alert);
  refusals_.erase(alert);
  newly_refused_.erase(alert);
  if (const auto found = by_alert_.find(alert); found != by_alert_.end()) {
    for (auto& [id, queued] : found->second) {
      queued.erased = true;
      Cancel(queued);
    }
  }
}

MessageQueue::Queued& MessageQueue::Insert(const v1::OutboxMessage& message) {
  const Queued queued{message, RecipientOf(message)};
  return by_alert_[message.alert()].try_emplace(message.delivery().id(), queued).first->second;
}

void MessageQueue::Replan(Queued& queued, const v1::OutboxMessage& planned,
                          const Occasion& occasion) {
  if (queued.in_flight) return;
  v1::OutboxMessage old = std::exchange(queued.message, planned);
  v1::Delivery& delivery = *queued.message.mutable_delivery();
  delivery.mutable_attempts()->Swap(old.mutable_delivery()->mutable_attempts());
  queued.message.set_refused(old.refused());
  queued.message.set_secret(old.secret());
  if (old.has_reply_expire_time())
    *queued.message.mutable_reply_expire_time() = old.reply_expire_time();
  if (old.delivery().state() == v1::DELIVERY_STATE_RETRYING) {
    delivery.set_state(v1::DELIVERY_STATE_RETRYING);
    if (!occasion.RestartsBackOff()) {
      queued.message.set_failures(old.failures());
      *delivery.mutable_next_attempt_time() = old.delivery().next_attempt_time();
    }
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
  queued.message.clear_dialling();
  if (queued.message.has_letter()) queued.message.mutable_letter()->clear_link();
  changed_.insert(&queued);
}

void MessageQueue::MarkLeaving(Queued& queued, bool can_take) {
  v1::OutboxMessage& message = queued.message;
  message.set_dialling(queued.to->channel == alerting::Channel::kVoice);
  if (can_take) {
    if (message.secret().empty()) message.set_secret(NewSecret("").substr(0, kLinkSecretLength));
    *message.mutable_reply_expire_time() = ToProto(clock_.Now() + kReplyWithin);
  } else if (!message.letter().keys().empty()) {
    *message.mutable_reply_expire_time() = message.letter().expire_time();
  }
  if (can_take || message.dialling()) changed_.insert(&queued);
}

void MessageQueue::MarkDelivered(Queued& queued) {
  AddAttempt(queued, "");
  Settle(queued, v1::DELIVERY_STATE_DELIVERED);
}

void MessageQueue::MarkFailed(Queued& queued, const std::string& error, absl::Time next_attempt) {
  AddAttempt(queued, error);
  queued.message.clear_dialling();
  queued.message.set_failures(queued.message.failures() + 1);
  queued.message.mutable_delivery()->set_state(v1::DELIVERY_STATE_RETRYING);
  Postpone(queued, next_attempt);
}

void MessageQueue::NoteRefusal(Queued& queued) {
  if (!queued.message.refused() && !IsOffRoute(queued.message))
    newly_refused_.insert(queued.message.alert());
  queued.message.set_refused(true);
}

void MessageQueue::GiveUp(Queued& queued, v1::DeliveryState state, const std::string& error) {
  AddAttempt(queued, error);
  Settle(queued, state);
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
