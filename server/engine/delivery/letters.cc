#include "server/engine/delivery/letters.h"

#include <fmt/core.h>

#include "alerting/routing/message_plan.h"
#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {

std::string LetterId(const std::string& resident, const std::string& key) {
  return alerting::MessageId(fmt::format("letter/{}/{}", resident, key));
}

v1::OutboxMessage MessageFor(const v1::Letter& letter, absl::Time now) {
  v1::OutboxMessage message;
  message.set_alert(LettersOf(letter.resident()));
  message.set_pressing(letter.pressing());
  *message.mutable_due_time() = ToProto(now);
  *message.mutable_letter() = letter;
  if (letter.has_to()) *message.mutable_to() = letter.to();
  v1::Delivery& delivery = *message.mutable_delivery();
  delivery.set_id(LetterId(letter.resident(), letter.key()));
  delivery.set_recipient(letter.has_to() ? "a " + letter.to().audience() : letter.recipient());
  delivery.set_reason(letter.type());
  delivery.set_state(v1::DELIVERY_STATE_WAITING);
  return message;
}

alerting::Names SpeakersOf(const alerting::DeliveryConfig& config, const std::string& resident,
                           const alerting::Names& barred) {
  alerting::Names speakers;
  for (const auto& [route_name, route] : config.routes) {
    if (!route.residents.contains(resident)) continue;
    for (const std::string& name : route.to) {
      const alerting::Recipient& to = config.recipients.at(name);
      if (to.channel == alerting::Channel::kWebhook &&
          to.audience == alerting::Audience::kResident && !barred.contains(name)) {
        speakers.insert(name);
      }
    }
  }
  return speakers;
}

}  // namespace hearth::server
