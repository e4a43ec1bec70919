#include "server/api/calls/listener.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace hearth::server {

absl::StatusOr<Listener> Listener::Parse(const std::string& address) {
  const size_t colon = address.rfind(':');
  Listener listener;
  if (colon != std::string::npos) listener.host = address.substr(0, colon);
  if (listener.host.starts_with('[') && listener.host.ends_with(']')) {
    listener.host = listener.host.substr(1, listener.host.size() - 2);
  }
  if (listener.host.empty()) listener.host = "127.0.0.1";
  if (!absl::SimpleAtoi(address.substr(colon + 1), &listener.port) || listener.port < 0 ||
      listener.port > 65535) {
    return absl::InvalidArgumentError(
        fmt::format("\"{}\" is not an address; write it as 127.0.0.1:7420", address));
  }
  return listener;
}

bool Listener::IsLoopback() const {
  in_addr parsed{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &parsed) == 1 &&
          ntohl(parsed.s_addr) >> 24 == IN_LOOPBACKNET);
}

std::string Listener::Address() const {
  return absl::StrContains(host, ':') ? fmt::format("[{}]:{}", host, port)
                                      : fmt::format("{}:{}", host, port);
}

absl::Status Listener::WhyNotListening() const {
  const std::string failure = "cannot listen on " + Address();
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    return absl::InvalidArgumentError(failure + ": " + gai_strerror(error));
  }
  const int probe = socket(found->ai_family, SOCK_STREAM, 0);
  const int error = bind(probe, found->ai_addr, found->ai_addrlen) == 0 ? 0 : errno;
  close(probe);
  freeaddrinfo(found);
  if (error != 0) return absl::ErrnoToStatus(error, failure);
  return absl::InvalidArgumentError(
      certificate ? failure + ": the TLS certificate or key is not usable" : failure);
}

std::string TokenIn(std::string_view authorization) {
  const absl::string_view header(authorization.data(), authorization.size());
  if (absl::StartsWithIgnoreCase(header, "Bearer ")) return std::string(header.substr(7));
  std::string login;
  if (absl::StartsWithIgnoreCase(header, "Basic ") &&
      absl::Base64Unescape(header.substr(6), &login)) {
    return login.substr(login.find(':') + 1);
  }
  return "";
}

}  // namespace hearth::server
