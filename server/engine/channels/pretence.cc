#include "server/engine/channels/pretence.h"

#include <fmt/core.h>

#include <utility>

#include "server/engine/channels/twilio.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

// Send knows no such scheme, so nothing could leave through it either.
constexpr char kPretendUrl[] = "pretend:";

std::string DescribePretended(const Transfer& transfer) {
  if (!transfer.mail_to.empty()) return "An email to " + transfer.mail_to;
  if (!transfer.secret.empty()) return "A push";
  const Form form = ParseForm(transfer.body);
  const std::string& to = form.find("To")->second;
  const auto text = form.find("Body");
  if (text == form.end()) return "A call to " + to;
  const std::string& body = text->second;
  const size_t first_break = body.find('\n');
  if (first_break == std::string::npos) return fmt::format("A text to {}: {}", to, body);
  return fmt::format("A text to {}: {} ... {}", to, body.substr(0, first_break),
                     body.substr(body.rfind('\n') + 1));
}

}  // namespace

alerting::DeliveryConfig WithPretendServers(alerting::DeliveryConfig config,
                                            const std::string& own_url) {
  using enum alerting::Channel;
  for (const alerting::Channel channel : {kEmail, kNtfy, kSms, kVoice}) {
    // With a password that nobody knows, nobody can sign a callback.
    config.servers[channel] = {
        .server = kPretendUrl, .url = kPretendUrl, .password = NewSecret("")};
  }
  if (config.email_from.empty()) config.email_from = "hearth@example.org";
  if (config.dashboard_url.empty()) config.dashboard_url = own_url;
  if (config.public_url.empty()) config.public_url = own_url;
  return config;
}

Sender PretendSender(std::function<void(const std::string&)> show) {
  return [show = std::move(show)](const Transfer& transfer, const std::stop_token& stop) {
    if (transfer.endpoint.url != kPretendUrl) return Send(transfer, stop);
    show(DescribePretended(transfer));
    return SendResult();
  };
}

}  // namespace hearth::server
