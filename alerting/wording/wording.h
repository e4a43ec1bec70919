// What a message says. It is written when it is sent, from the alert as it stands then.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "alerting/routing/routing.h"

namespace hearth::alerting {

// One alert in a message.
struct Notice {
  Share share;
  int entry = 0;  // An index into Alert.history.
  bool escalated = false;
  // The chain has tried others, or them before.
  bool unanswered = false;

  const v1::Alert& alert() const { return share.about.alert; }
};

// Plain text. The title is one line, and so is each piece of users' text in the body.
struct Wording {
  std::string title;
  std::string body;
  std::string link;  // May be empty.
};

Wording WordNotice(const DeliveryConfig& config, const Recipient& to, const Notice& notice);
Wording WordDigest(const DeliveryConfig& config, const Recipient& to,
                   std::span<const Notice> notices);
Wording WordTest(const DeliveryConfig& config, const Recipient& to, std::string_view route);

// Its kind's title within a sentence, as "an outside door left open".
std::string KindInWords(const v1::Alert& alert);
// The sentence on what was seen, or what of it the recipient may know.
std::string SummaryFor(const Recipient& to, const Share& share);

// The longest start of `text` that is whole characters in at most `bytes`.
std::string_view Utf8Prefix(std::string_view text, size_t bytes);

}  // namespace hearth::alerting
