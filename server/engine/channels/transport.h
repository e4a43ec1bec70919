// Sends one message over HTTP or SMTP. Certificates are always verified, and no redirect is
// followed.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "alerting/routing/config.h"

namespace hearth::server {

// A message ready to go: a JSON POST, or an email if `mail_to` is set.
struct Transfer {
  alerting::Endpoint endpoint;
  std::vector<std::string> headers;
  std::string body;
  std::string mail_from;
  std::string mail_to;
};

struct SendResult {
  // Empty on success. It names the server at most, and quotes nothing of the answer.
  std::string error;
  // How long the server asked to be left alone.
  absl::Duration retry_after;
};

// Blocks for up to 20 s, or until about a second after `stop`. Thread-safe.
SendResult Send(const Transfer& transfer, const std::stop_token& stop);

using Sender = std::function<SendResult(const Transfer&, const std::stop_token&)>;

}  // namespace hearth::server
