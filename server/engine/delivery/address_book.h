// The recipient of each message: one of the config's, or a person from the records, who is reached
// through the config's servers. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "alerting/routing/config.h"
#include "hearth/v1/outbox.pb.h"

namespace hearth::server {

// Nothing if the config has no server for the address.
std::optional<alerting::Recipient> RecipientAt(const alerting::DeliveryConfig& config,
                                               const std::string& name, const v1::Address& to);

class AddressBook {
 public:
  explicit AddressBook(const alerting::DeliveryConfig& config) : config_(config) {}

  // The same for the same address, as long as the book lasts. Null if the config has no such
  // recipient, or no server for the address.
  const alerting::Recipient* RecipientOf(const v1::OutboxMessage& message);

 private:
  const alerting::DeliveryConfig& config_;
  // By channel, address, audience and name.
  std::map<std::tuple<std::string, std::string, std::string, std::string>, alerting::Recipient>
      people_;
};

}  // namespace hearth::server
