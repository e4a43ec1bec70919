#include "server/api/http/cookies.h"

#include <fmt/core.h>

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace hearth::server {
namespace {

// The most that browsers allow. Each visit starts it again.
constexpr int kSecondsOfRelativesKey = 400 * 24 * 60 * 60;
constexpr size_t kLongestPageName = 32;

}  // namespace

Cookie::Cookie(const std::string& host, const std::string& page)
    : outlasts_browser_(!page.empty()) {
  if (outlasts_browser_) {
    name_ = page.substr(0, kLongestPageName);
    std::erase_if(name_, [](char c) { return !absl::ascii_isalnum(c); });
    name_.insert(0, "hearth_family_");
    return;
  }
  // Browsers share cookies between the ports of a host, and there may be a Hearth on each. The port
  // that is listened on would not do: behind a proxy it changes with a takeover.
  uint32_t port = 0;
  const bool has_port = absl::SimpleAtoi(host.substr(host.rfind(':') + 1), &port);
  name_ = has_port ? fmt::format("hearth_session_{}", port) : "hearth_session";
}

std::string Cookie::In(const std::string& header) const {
  for (absl::string_view cookie : absl::StrSplit(header, "; ")) {
    if (absl::ConsumePrefix(&cookie, name_ + "=")) return std::string(cookie);
  }
  return "";
}

std::string Cookie::Setting(const std::string& secret, bool has_tls) const {
  std::string setting = fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}", name_, secret,
                                    has_tls ? "; Secure" : "");
  if (secret.empty()) return setting + "; Max-Age=0";
  return outlasts_browser_ ? fmt::format("{}; Max-Age={}", setting, kSecondsOfRelativesKey)
                           : setting;
}

}  // namespace hearth::server
