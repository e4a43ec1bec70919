// An OpenID provider's ID token and keys, and a browser's cookies: one of each, a line apart.
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/api/http/cookies.h"
#include "server/api/sign_in/id_token.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hearth::Require;
  std::vector<std::string> lines =
      absl::StrSplit(absl::string_view(reinterpret_cast<const char*>(data), size), '\n');
  lines.resize(2);
  const hearth::alerting::OpenIdProvider provider{
      .issuer = "https://a", .client_id = "c", .claims = {"roles"}};
  Require(!hearth::server::ReadIdToken(provider, lines[0], lines[1], "n", absl::UnixEpoch()).ok(),
          "a token that nobody signed is refused");

  const hearth::server::Cookie cookie(lines[0], lines[1]);
  const std::string setting = cookie.Setting("secret", true);
  Require(cookie.In(setting) == "secret", "a cookie reads back");
  Require(setting.find_first_of("\r\n") == std::string::npos, "a cookie is one line");
  cookie.In(lines[0]);
  return 0;
}
