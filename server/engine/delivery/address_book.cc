#include "server/engine/delivery/address_book.h"

namespace hearth::server {

const alerting::Recipient* AddressBook::RecipientOf(const v1::OutboxMessage& message) {
  const std::string& name = message.delivery().recipient();
  if (!message.has_to()) {
    const auto found = config_.recipients.find(name);
    return found == config_.recipients.end() ? nullptr : &found->second;
  }
  const v1::Address& to = message.to();
  const std::optional<alerting::Channel> channel = alerting::ChannelNamed(to.channel());
  if (!channel || !config_.Supports(*channel)) return nullptr;
  alerting::Recipient person{
      .name = name,
      .channel = *channel,
      .audience = alerting::AudienceNamed(to.audience()).value_or(alerting::Audience::kRelative),
      // Anyone who learns an ntfy topic can read it.
      .names = *channel != alerting::Channel::kNtfy,
      .endpoint = config_.servers.at(*channel),
      .is_in_config = false};
  (*channel == alerting::Channel::kEmail  ? person.email
   : *channel == alerting::Channel::kNtfy ? person.topic
                                          : person.phone) = to.address();
  return &people_.try_emplace({to.channel(), to.address(), to.audience(), name}, std::move(person))
              .first->second;
}

}  // namespace hearth::server
