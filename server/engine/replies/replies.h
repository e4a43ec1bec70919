// What people send back without signing in: a key pressed in a call, or the link in a message.
// Thread-safe.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/engine/alerts/alert_desk.h"
#include "server/engine/delivery/outbox.h"
#include "server/records/audit_trail.h"

namespace hearth::server {

class Replies {
 public:
  Replies(const Clock& clock, const Store& store, const AlertBook& alerts, AuditTrail& audit,
          AlertDesk& desk, Outbox& outbox)
      : clock_(clock),
        store_(store),
        alerts_(alerts),
        audit_(audit),
        desk_(desk),
        outbox_(outbox) {}

  // Takes the key that was pressed in a letter's call, and returns what to say in return. It is
  // called at most once for a letter, and not once that has expired. Set it before serving.
  using LetterKey = std::function<absl::StatusOr<std::string>(const v1::Letter&, char key)>;
  void OnLetterKey(LetterKey take) { letter_key_ = std::move(take); }

  struct Speech {
    std::string words;
    bool asks_again = false;
  };
  // The callback's signature must have been checked.
  absl::StatusOr<Speech> PressKey(const std::string& alert, const std::string& id, char key);

  // All that the holder of a link learns, since a push may be read by anyone on its topic.
  struct Offer {
    enum Standing { kOpen, kTakenNow, kTaken, kOver, kExpired };
    Standing standing = kExpired;
    std::string alert;
    std::string kind;
  };
  // Both are NOT_FOUND for a token that Hearth did not send. The first changes nothing.
  absl::StatusOr<Offer> Look(std::string_view token) const;
  absl::StatusOr<Offer> Take(std::string_view token);

 private:
  absl::StatusOr<v1::OutboxMessage> MessageWith(std::string_view token) const;
  Offer OfferOf(const v1::OutboxMessage& message, const v1::Alert& alert) const;
  absl::StatusOr<Offer> TakeBy(const v1::OutboxMessage& message);

  const Clock& clock_;
  const Store& store_;
  const AlertBook& alerts_;
  AuditTrail& audit_;
  AlertDesk& desk_;
  Outbox& outbox_;
  LetterKey letter_key_;
};

// A sentence for the person, to read or to hear.
std::string_view WordsFor(Replies::Offer::Standing standing);

}  // namespace hearth::server
