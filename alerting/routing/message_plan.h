// Who is told of an entry in an alert's history, and when. Stateless: the config and the case
// decide everything, so the same question has the same answer after a restart.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/routing/case.h"

namespace hearth::alerting {

// The messages of one entry, or of one step of the chain. A recipient who is added twice gets one,
// at the earlier time.
class MessagePlan {
 public:
  MessagePlan(const v1::Alert& alert, int entry, int step = 0, int round = 0)
      : alert_(alert), entry_(entry), step_(step), round_(round) {}

  // For a recipient of the config, and for a person from the records.
  void Add(const std::string& recipient, const std::string& channel, std::string_view reason,
           absl::Time due);
  void Add(const std::string& name, const v1::Address& way, std::string_view reason,
           absl::Time due);
  std::vector<v1::OutboxMessage> Take();

 private:
  v1::OutboxMessage& Place(const std::string& destination, const std::string& name,
                           std::string_view reason, absl::Time due);

  const v1::Alert& alert_;
  int entry_;
  int step_;
  int round_;
  std::map<std::string, v1::OutboxMessage> messages_;
};

// The messages' ids depend only on the alert, the entry and the recipient.
std::vector<v1::OutboxMessage> PlanMessages(const DeliveryConfig& config, const Case& about,
                                            int entry);

// An id that depends on `identity` alone, and shows nothing of it.
std::string MessageId(std::string_view identity);

}  // namespace hearth::alerting
