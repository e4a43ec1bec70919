// Sends one message over HTTP or SMTP, or fetches one answer. Certificates are always verified, and
// no redirect is followed.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "alerting/routing/config.h"

namespace hearth::server {

// A message ready to go: a POST, or an email if `mail_to` is set.
struct Transfer {
  alerting::Endpoint endpoint;
  std::vector<std::string> headers;
  std::string body;
  std::string mail_from;
  std::string mail_to;
  // What the body holds that is as secret as the endpoint: an ntfy topic.
  std::string secret;
  // If set, it is asked at the last moment, once the server is ready for the message.
  std::function<bool()> may_go;
};

// What a failure says about trying again.
enum class Fault {
  kPassing,   // The recipient's server is in trouble, and may recover.
  kBusy,      // It has had too many requests.
  kServer,    // It cannot be reached, whoever the recipient is.
  kStanding,  // It will go on until somebody mends something, as with HTTP 404.
  kSignIn,    // The same, and servers lock out an address that keeps trying.
  kFinal,     // This message will never be taken.
};

struct SendResult {
  // Empty on success. It names the server at most, and quotes nothing of the answer.
  std::string error;
  // How long the server asked to be left alone.
  absl::Duration retry_after;
  Fault fault = Fault::kPassing;
  // See QuoteReason. It may repeat a name from the message, so it is not for the log.
  std::string reason;
  // What an HTTP server's own clock said.
  std::optional<absl::Time> server_time;
  // A POST failed after it had gone, and was not turned down: the server may have acted on it.
  bool may_have_arrived = false;

  bool IsRefusal() const { return !error.empty() && fault >= Fault::kStanding; }
  std::string ErrorWithReason() const { return reason.empty() ? error : error + ": " + reason; }
};

// The error of a transfer that might not go.
inline constexpr char kWithheld[] = "not sent, since this node cannot reach the record";

// Blocks for up to 20 s over HTTP and 20 minutes for mail, or until about a second after `stop`.
// Thread-safe.
SendResult Send(const Transfer& transfer, const std::stop_token& stop);

using Sender = std::function<SendResult(const Transfer&, const std::stop_token&)>;

struct Fetched {
  int status = 0;
  std::string body;
};

// A GET, or a POST of `form` if there is one. Blocks for up to 10 s. Thread-safe.
absl::StatusOr<Fetched> Fetch(const alerting::Endpoint& endpoint, const std::string& form);

}  // namespace hearth::server
