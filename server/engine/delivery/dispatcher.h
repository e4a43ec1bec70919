// Chooses which messages go now, and what follows from each result. It sends nothing itself, and
// never waits. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/engine/channels/channels.h"
#include "server/engine/delivery/delivery_health.h"
#include "server/engine/delivery/message_queue.h"

namespace hearth::server {

// One transfer, which carries one message, a digest, or all that an Alertmanager is owed.
struct DeliveryJob {
  const alerting::Recipient* to = nullptr;
  Transfer transfer;
  std::vector<MessageQueue::Queued*> messages;
  // What is firing once it has succeeded.
  std::vector<v1::FiringAlert> firing;
  SendResult result;
};

class Dispatcher {
 public:
  Dispatcher(const Clock& clock, const Store& store, const alerting::DeliveryConfig& config,
             MessageQueue& queue, DeliveryHealth& health)
      : clock_(clock), store_(store), config_(config), queue_(queue), health_(health) {}

  // Loads the queue, and what is firing in each Alertmanager.
  absl::Status Load();
  // Takes alerts whose records have been deleted.
  void Forget(const std::set<std::string>& alerts);
  // Each job must come back to Finish.
  std::vector<DeliveryJob> TakeDue();
  void Finish(const DeliveryJob& job);
  void ReportBacklogs();

 private:
  using Queued = MessageQueue::Queued;

  struct Lane {
    int in_flight = 0;
    absl::Time paused_until = absl::InfinitePast();
  };
  struct Firing {
    std::map<std::string, std::string> labels;  // By alert.
    // Their labels are kept only in memory, until the Alertmanager has been told to resolve them.
    std::set<std::string> erased;
    absl::Time next_repeat = absl::InfinitePast();
  };

  std::vector<Queued*> DueInOrder(absl::Time now);
  bool HasRoom(const alerting::Recipient& to, bool pressing, absl::Time now);
  bool FollowsUnsent(const Queued& queued, absl::Time now);
  // Nothing if the message has been cancelled, withdrawn or put off instead.
  std::optional<alerting::Notice> Prepare(Queued& queued, absl::Time now);
  std::optional<DeliveryJob> MakeJob(const alerting::Recipient& to,
                                     const std::vector<Queued*>& messages, absl::Time now);
  void ComposeForAlertmanager(DeliveryJob& job, std::vector<alerting::Notice> notices,
                              absl::Time now);

  const Clock& clock_;
  const Store& store_;
  const alerting::DeliveryConfig& config_;
  MessageQueue& queue_;
  DeliveryHealth& health_;
  std::map<const alerting::Recipient*, Lane> lanes_;
  std::map<std::string, int> in_flight_by_server_;
  std::map<const alerting::Recipient*, Firing> alertmanagers_;
};

}  // namespace hearth::server
