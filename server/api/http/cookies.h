// The cookie in which a browser holds a secret where no script can read it.
#pragma once

#include <string>

namespace hearth::server {

class Cookie {
 public:
  // The session's, for the host that the browser asked for. Or, given the name that a relative's
  // page has chosen, the one that holds their key.
  Cookie(const std::string& host, const std::string& page);

  // Its value in a Cookie header, or empty.
  std::string In(const std::string& header) const;
  // A Set-Cookie header. An empty secret removes it.
  std::string Setting(const std::string& secret, bool has_tls) const;

 private:
  std::string name_;
  bool outlasts_browser_;
};

}  // namespace hearth::server
