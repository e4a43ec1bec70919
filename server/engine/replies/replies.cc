#include "server/engine/replies/replies.h"

#include <sodium.h>

#include <algorithm>

#include "alerting/episodes/casework.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {

std::string_view WordsFor(Replies::Offer::Standing standing) {
  switch (standing) {
    case Replies::Offer::kOpen:
      return "Nobody has taken this yet. It is passed on until someone does.";
    case Replies::Offer::kTakenNow:
      return "Thank you. This is yours now. An urgent alert comes back unless it is closed or "
             "ends.";
    case Replies::Offer::kTaken:
      return "This has been taken already.";
    case Replies::Offer::kOver:
      return "This alert is over, or has been closed.";
    default:
      return "This message is too old to answer, and the alert still needs someone. Please take it "
             "in Hearth, or from a newer message.";
  }
}

absl::StatusOr<Replies::Speech> Replies::PressKey(const std::string& alert, const std::string& id,
                                                  char key) {
  ASSIGN_OR_RETURN(const v1::OutboxMessage message, StoredMessage(store_, alert, id));
  const bool is_letter = message.has_letter();
  if ((is_letter ? message.letter().keys() : kTakeKey).find(key) == std::string::npos) {
    return Speech{is_letter ? message.letter().text() : kTakePrompt, true};
  }
  ASSIGN_OR_RETURN(const bool is_heeded, outbox_.NoteKey(alert, id));
  if (!is_letter) {
    ASSIGN_OR_RETURN(const Offer offer, TakeBy(message));
    return Speech{std::string(WordsFor(offer.standing))};
  }
  if (!is_heeded || !letter_key_) {
    return Speech{"This call can no longer be answered. If you need help, please ring someone."};
  }
  ASSIGN_OR_RETURN(std::string words, letter_key_(message.letter(), key));
  return Speech{std::move(words)};
}

absl::StatusOr<v1::OutboxMessage> Replies::MessageWith(std::string_view token) const {
  ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store_, token.substr(0, token.find('-'))));
  const auto found = std::ranges::find_if(messages, [&](const v1::OutboxMessage& message) {
    const std::string own = TakeToken(message);
    return !message.secret().empty() && own.size() == token.size() &&
           sodium_memcmp(own.data(), token.data(), own.size()) == 0;
  });
  if (found == messages.end()) return absl::NotFoundError("Hearth sent no such link");
  return *found;
}

Replies::Offer Replies::OfferOf(const v1::OutboxMessage& message, const v1::Alert& alert) const {
  Offer offer{.alert = alert.id(), .kind = alerting::KindInWords(alert)};
  const std::optional<alerting::TeamsPart> part = outbox_.PartOf(message, alert);
  if (alert.has_ended_at() || alert.state() == v1::ALERT_STATE_CLOSED) {
    offer.standing = Offer::kOver;
  } else if (alert.state() != v1::ALERT_STATE_OPEN ||
             (part && alerting::IsTakenFor(part->own, alert))) {
    offer.standing = Offer::kTaken;
  } else if (alerting::CanBeTakenBy(message, alert) && !(part && part->own.empty()) &&
             clock_.Now() < FromProto(message.reply_expire_time())) {
    offer.standing = Offer::kOpen;
  }
  return offer;
}

absl::StatusOr<Replies::Offer> Replies::Look(std::string_view token) const {
  ASSIGN_OR_RETURN(const v1::OutboxMessage message, MessageWith(token));
  ASSIGN_OR_RETURN(const v1::Alert alert, alerts_.Get(message.alert()));
  return OfferOf(message, alert);
}

absl::StatusOr<Replies::Offer> Replies::Take(std::string_view token) {
  ASSIGN_OR_RETURN(const v1::OutboxMessage message, MessageWith(token));
  return TakeBy(message);
}

absl::StatusOr<Replies::Offer> Replies::TakeBy(const v1::OutboxMessage& message) {
  const std::string& name = message.delivery().recipient();
  Offer offer;
  const auto take = [&](v1::Alert& alert) {
    offer = OfferOf(message, alert);
    if (offer.standing != Offer::kOpen) return absl::OkStatus();
    offer.standing = Offer::kTakenNow;
    v1::WorkAlertRequest request;
    request.set_acknowledge(true);
    return alerting::Work(request, name, clock_.Now(), alert, outbox_.PartOf(message, alert));
  };
  ASSIGN_OR_RETURN(const v1::Alert alert, desk_.Edit(message.alert(), take));
  if (offer.standing == Offer::kTakenNow) {
    audit_.Record({.caller = name,
                   .method = "TakeAlert",
                   .residents = {alert.resident()},
                   .subject = alert.id(),
                   .changes = {{"by", "", message.delivery().channel()}}});
  }
  return offer;
}

}  // namespace hearth::server
