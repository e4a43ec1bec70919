#include "server/engine/channels/server_reason.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"

namespace hearth::server {
namespace {

constexpr size_t kLongestReason = 200;
// Shorter parts of a URL are words such as "api".
constexpr size_t kShortestSecretInUrl = 6;
// An answer that shares a run of this length with a secret is quoting it, if only in part or with
// some of it escaped.
constexpr size_t kTellingRun = 8;

std::vector<std::string> SecretsOf(const Transfer& transfer) {
  const alerting::Endpoint& endpoint = transfer.endpoint;
  std::vector<std::string> secrets = {endpoint.token, endpoint.password, transfer.secret};
  if (!endpoint.password.empty()) {
    // As HTTP Basic, and SMTP's PLAIN and LOGIN, send it.
    secrets.push_back(absl::Base64Escape(endpoint.username + ':' + endpoint.password));
    secrets.push_back(absl::Base64Escape('\0' + endpoint.username + '\0' + endpoint.password));
    secrets.push_back(absl::Base64Escape(endpoint.password));
  }
  const std::vector<std::string> parts = absl::StrSplit(endpoint.url, absl::ByAnyChar("/?&=:@#"));
  for (const std::string& part : parts) {
    if (part.size() >= kShortestSecretInUrl && endpoint.server.find(part) == std::string::npos) {
      secrets.push_back(part);
    }
  }
  return secrets;
}

}  // namespace

std::string QuoteReason(std::string_view answer, const Transfer& transfer) {
  std::string shown(answer);
  for (const std::string_view secret : SecretsOf(transfer)) {
    const size_t length = std::min(secret.size(), kTellingRun);
    for (size_t start = 0; length > 0 && start + length <= secret.size(); ++start) {
      const std::string_view run = secret.substr(start, length);
      for (size_t at = answer.find(run); at != std::string::npos; at = answer.find(run, at + 1)) {
        shown.replace(at, length, length, '*');
      }
    }
  }
  std::ranges::replace_if(shown, absl::ascii_isspace, ' ');
  std::ranges::replace_if(shown, std::not_fn(absl::ascii_isprint), '?');
  absl::RemoveExtraAsciiWhitespace(&shown);
  return shown.size() > kLongestReason ? shown.substr(0, kLongestReason) + "..." : shown;
}

}  // namespace hearth::server
