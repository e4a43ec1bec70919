// Texts and calls as Twilio's API takes them, and the callbacks that it makes in return.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "server/engine/channels/transport.h"

namespace hearth::server {

// Under the public URL.
inline constexpr std::string_view kTwilioPath = "/hooks/twilio/";

// One of the answers of MissIn. It is no miss for a call that asked for no key.
inline constexpr char kNoKeyPressed[] =
    "it was picked up, perhaps by voicemail, but no key was pressed";

using Form = std::multimap<std::string, std::string>;

struct PhoneMessage {
  // Any UTF-8. What is too long for Twilio is cut.
  std::string words;
  // Never cut. For a text, a link. For a call, what to press.
  std::string ending;
  // As in OutboxMessage. Without an alert, Twilio makes no callback.
  std::string alert;
  std::string id;
  // Whether a call waits for a key.
  bool asks = false;
  // How long a text may wait in Twilio's queue.
  absl::Duration valid_for;
};

// A text or a call, by the recipient's channel.
Transfer ComposeForPhone(const alerting::DeliveryConfig& config, const alerting::Recipient& to,
                         const PhoneMessage& message);

// TwiML that says the words, and then hangs up, or sends a key to where the last one went.
std::string TwimlSaying(std::string_view words, bool asks);

// The fields of a callback's body.
Form ParseForm(std::string_view body);

struct Callback {
  bool is_of_key = false;  // Or else of the status.
  std::string alert;
  std::string id;
};
// What a path that starts with kTwilioPath is about. Nothing if Hearth gave out none like it.
std::optional<Callback> CallbackAt(std::string_view path);

// Whether `signature` is Twilio's, for a POST of `form` to `path` under the public URL.
bool IsSignedByTwilio(const alerting::DeliveryConfig& config, std::string_view path,
                      const Form& form, std::string_view signature);

// Why a status callback means that nobody was reached, unless a key was pressed. Nothing if it
// does not.
std::optional<std::string> MissIn(const Form& form);

}  // namespace hearth::server
