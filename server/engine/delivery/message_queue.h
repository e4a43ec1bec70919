// The unsent messages, kept true to the alerts and the config, and written through to the store.
// Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "alerting/routing/routing.h"
#include "server/engine/delivery/address_book.h"
#include "server/engine/delivery/case_reader.h"
#include "server/engine/delivery/outbox_clock.h"
#include "server/records/alert_book.h"

namespace hearth::server {

class MessageQueue {
 public:
  struct Queued {
    v1::OutboxMessage message;
    // Null if the config has no way to the recipient. The message is then withdrawn or cancelled.
    const alerting::Recipient* to = nullptr;
    bool in_flight = false;
    absl::Time flight_start;
    // Never stored again. It stays only until its transfer is over.
    bool erased = false;
  };
  // By id. A Queued stays where it is until Save finds it sent, refused or cancelled.
  using OfAlert = std::map<std::string, Queued>;
  // Told of each recipient who has had the latest news of an alert that still needs attention.
  using Told = std::function<void(const alerting::Recipient&, const std::string& alert)>;

  MessageQueue(const OutboxClock& clock, Store& store, const AlertBook& alerts,
               const CaseReader& cases, const alerting::DeliveryConfig& config)
      : clock_(clock),
        store_(store),
        alerts_(alerts),
        cases_(cases),
        config_(config),
        address_book_(config) {}

  // Takes up what was unsent, under a config that may have changed.
  absl::Status Load(const Told& told);
  // Takes an alert that has changed, and its new messages, which are already stored.
  absl::Status Admit(const std::string& alert, const std::vector<v1::OutboxMessage>& messages);
  // The same, for one whose messages may have been planned under another config.
  absl::Status AdmitStored(const std::string& alert);
  // Takes a message that no route planned, and is due now: a letter, or a step of the chain.
  void Add(const v1::OutboxMessage& message);
  // Plans an alert's messages again: adds those that are missing, and withdraws those that no route
  // calls for any more.
  absl::Status Reroute(const alerting::Case& about) { return PlanAgain(about, {}); }
  // Does that for every alert that lasts or has unsent messages, as after a change of ties. If the
  // clock has been set back by `jump`, what has been waited for so far still counts.
  absl::Status RerouteAll(absl::Duration jump = {});
  // Does that for alerts whose messages have just been refused.
  absl::Status CallOnSecondContacts();
  // Does that for unrouted alerts that a route now matches, as after a change of team.
  absl::Status RetryUnrouted();
  // Drops the messages of an alert whose records have been deleted.
  void Forget(const std::string& alert);

  absl::StatusOr<alerting::Case> Read(const std::string& alert) const;
  // All of an alert's, with the changes that have not been saved.
  absl::StatusOr<std::vector<v1::OutboxMessage>> MessagesOf(const std::string& alert) const;
  const alerting::Recipient* RecipientOf(const v1::OutboxMessage& message) {
    return address_book_.RecipientOf(message);
  }
  // Any message, sent or not, to change. The next Save writes it.
  absl::StatusOr<Queued*> Fetch(const std::string& alert, const std::string& id);

  // Notes what must outlast a crash during the transfer, so Save comes before that.
  void MarkLeaving(Queued& queued, bool can_take);
  void MarkDelivered(Queued& queued);
  void MarkFailed(Queued& queued, const std::string& error, absl::Time next_attempt);
  // The second contacts will be called on.
  void NoteRefusal(Queued& queued);
  // It is not tried again, unless it was refused: then at the next start.
  void GiveUp(Queued& queued, v1::DeliveryState state, const std::string& error);
  void Postpone(Queued& queued, absl::Time next_attempt);
  void Cancel(Queued& queued);
  void Settle(Queued& queued, v1::DeliveryState state);

  // Other records to write with the next Save.
  Batch& batch() { return batch_; }
  // Writes every change since the last Save that succeeded.
  absl::Status Save();

  std::map<std::string, OfAlert>& by_alert() { return by_alert_; }
  int unrouted_alerts() const { return static_cast<int>(unrouted_.size()); }

 private:
  struct Occasion {
    // Set at the start alone, when what was refused is tried again too.
    Told told;
    absl::Duration jump;

    // Whoever restarted the service may have mended a fault, and after a jump no wait is sure.
    bool RestartsBackOff() const { return told != nullptr || jump != absl::ZeroDuration(); }
  };
  // By id.
  using Known = std::map<std::string, const v1::OutboxMessage*>;

  absl::Status PlanEachAgain(const std::set<std::string>& alerts, const Occasion& occasion);
  absl::Status PlanAgain(alerting::Case about, const Occasion& occasion);
  std::vector<v1::OutboxMessage> PlanEntry(alerting::Case& about, int entry, const Known& known,
                                           absl::Duration jump) const;
  void Resume(const v1::OutboxMessage& message);
  Queued& Insert(const v1::OutboxMessage& message);
  void Replan(Queued& queued, const v1::OutboxMessage& planned, const Occasion& occasion);
  void Withdraw(Queued& queued, bool still_owed);
  void Review(const alerting::Case& about);
  void AddAttempt(Queued& queued, const std::string& error);

  const OutboxClock& clock_;
  Store& store_;
  const AlertBook& alerts_;
  const CaseReader& cases_;
  const alerting::DeliveryConfig& config_;
  AddressBook address_book_;
  std::map<std::string, OfAlert> by_alert_;
  std::set<std::string> unrouted_;
  // Case::refusals, of the alerts that have any.
  std::map<std::string, std::map<int, alerting::Names>> refusals_;
  std::set<std::string> newly_refused_;
  std::set<Queued*> changed_;
  // Withdrawn with nobody else to tell: a later config may have someone.
  std::set<const Queued*> still_owed_;
  Batch batch_;
};

}  // namespace hearth::server
