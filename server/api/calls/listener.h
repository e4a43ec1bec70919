// Where and how a server listens.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace hearth::server {

class Certificate;

struct Listener {
  std::string host;                                // Without brackets.
  int port = 0;                                    // 0 picks a free one.
  std::shared_ptr<const Certificate> certificate;  // Null for plain text.

  // Reads "HOST:PORT", "[::1]:PORT", or ":PORT" and "PORT" for loopback.
  static absl::StatusOr<Listener> Parse(const std::string& address);

  bool IsLoopback() const;
  std::string Address() const;
  std::string HttpUrl() const { return (certificate ? "https://" : "http://") + Address(); }
  // Binds the address for a moment to learn why a server could not, which neither gRPC nor httplib
  // reports.
  absl::Status WhyNotListening() const;
};

// The token in an Authorization header: "Bearer TOKEN", or the password of "Basic".
std::string TokenIn(std::string_view authorization);

}  // namespace hearth::server
