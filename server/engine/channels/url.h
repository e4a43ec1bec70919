// URLs, read as the library that fetches them reads them.
#pragma once

#include <string>

namespace hearth::server {

// Each is empty if the text is no URL.
struct Url {
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;

  static Url Parse(const std::string& text);

  bool IsLoopback() const { return host == "localhost" || host == "127.0.0.1" || host == "[::1]"; }
  // Whether it is HTTP that nobody on a network can read or change.
  bool IsSafeHttp() const { return scheme == "https" || (scheme == "http" && IsLoopback()); }
};

// For a value in a query or a form.
std::string EscapeForUrl(const std::string& text);

}  // namespace hearth::server
