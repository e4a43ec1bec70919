// Puts each step of an urgent alert's chain in the queue when it is due. Not thread-safe.
#pragma once

#include <set>
#include <string>

#include "server/engine/delivery/message_queue.h"

namespace hearth::server {

class ChainKeeper {
 public:
  ChainKeeper(const OutboxClock& clock, const AlertBook& alerts,
              const alerting::DeliveryConfig& config, MessageQueue& queue)
      : clock_(clock), alerts_(alerts), config_(config), queue_(queue) {}

  // The alert or one of its messages has changed, so the next step may not need to wait.
  void Touch(const std::string& alert) { touched_.insert(alert); }
  // One alert that cannot be read holds up no other.
  absl::Status TakeDueSteps();

 private:
  absl::Status TakeStep(const std::string& alert);

  const OutboxClock& clock_;
  const AlertBook& alerts_;
  const alerting::DeliveryConfig& config_;
  MessageQueue& queue_;
  std::set<std::string> touched_;
  absl::Time last_look_ = absl::InfinitePast();
};

}  // namespace hearth::server
