// Chooses which messages go now, and what follows from each result. It sends nothing itself, and
// never waits. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/engine/delivery/alertmanager_feed.h"
#include "server/engine/delivery/delivery_health.h"
#include "server/engine/delivery/message_queue.h"
#include "server/engine/delivery/pacing.h"

namespace hearth::server {

// One transfer, which carries one message, a digest, or all that an Alertmanager is owed.
struct DeliveryJob {
  const alerting::Recipient* to = nullptr;
  Transfer transfer;
  std::vector<MessageQueue::Queued*> messages;
  SendResult result;
};

class Dispatcher {
 public:
  Dispatcher(const OutboxClock& clock, const Store& store, const alerting::DeliveryConfig& config,
             MessageQueue& queue, DeliveryHealth& health)
      : clock_(clock), store_(store), config_(config), queue_(queue), health_(health) {}

  // Loads the queue, and what is firing in each Alertmanager.
  absl::Status Load();
  // Takes alerts whose records have been deleted.
  void Forget(const std::set<std::string>& alerts);
  absl::Status NoteJumpOfClock(absl::Duration jump);
  // Each job must come back to Finish.
  std::vector<DeliveryJob> TakeDue();
  void Finish(const DeliveryJob& job);
  void ReportBacklogs();

 private:
  using Queued = MessageQueue::Queued;

  std::vector<Queued*> DueInOrder(absl::Time now);
  AlertmanagerFeed& FeedOf(const alerting::Recipient& to);
  bool FollowsUnsent(const Queued& queued, absl::Time now);
  // Nothing if the message has been cancelled, withdrawn or put off instead.
  std::optional<alerting::Notice> Prepare(Queued& queued, absl::Time now);
  std::optional<DeliveryJob> MakeJob(const alerting::Recipient& to,
                                     const std::vector<Queued*>& messages, absl::Time now);
  DeliveryJob MakeLetterJob(Queued& queued, absl::Time now);
  // Puts a message that travels alone in its envelope.
  Envelope Seal(Queued& queued, bool can_take, absl::Time now);
  void Fail(Queued& queued, const SendResult& result, absl::Time retry);
  void PassOnIfRefused(Queued& queued, absl::Time now);

  const OutboxClock& clock_;
  const Store& store_;
  const alerting::DeliveryConfig& config_;
  MessageQueue& queue_;
  DeliveryHealth& health_;
  Pacing pacing_;
  std::map<const alerting::Recipient*, AlertmanagerFeed> alertmanagers_;
};

}  // namespace hearth::server
