#include "server/engine/delivery/address_book.h"

#include <utility>

namespace hearth::server {

std::optional<alerting::Recipient> RecipientAt(const alerting::DeliveryConfig& config,
                                               const std::string& name, const v1::Address& to) {
  const std::optional<alerting::Channel> channel = alerting::ChannelNamed(to.channel());
  if (!channel || !config.Supports(*channel)) return std::nullopt;
  const alerting::Audience audience =
      alerting::AudienceNamed(to.audience()).value_or(alerting::Audience::kRelative);
  alerting::Recipient person{
      // The log shows this, and no erasure reaches there.
      .name = audience == alerting::Audience::kCarer ? name : "a " + NameOf(audience),
      .channel = *channel,
      .audience = audience,
      // Anyone who learns an ntfy topic can read it.
      .names = *channel != alerting::Channel::kNtfy,
      .endpoint = config.servers.at(*channel),
      .is_in_config = false};
  (*channel == alerting::Channel::kEmail  ? person.email
   : *channel == alerting::Channel::kNtfy ? person.topic
                                          : person.phone) = to.address();
  return person;
}

const alerting::Recipient* AddressBook::RecipientOf(const v1::OutboxMessage& message) {
  const std::string& name = message.delivery().recipient();
  if (!message.has_to()) {
    const auto found = config_.recipients.find(name);
    return found == config_.recipients.end() ? nullptr : &found->second;
  }
  const v1::Address& to = message.to();
  std::optional<alerting::Recipient> person = RecipientAt(config_, name, to);
  if (!person) return nullptr;
  const std::tuple key(to.channel(), to.address(), to.audience(), person->name);
  return &people_.try_emplace(key, *std::move(person)).first->second;
}

}  // namespace hearth::server
