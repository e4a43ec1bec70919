// Checks an OpenID provider's ID token (OpenID Connect Core 1.0, 3.1.3.7), and reads who it is
// about. It uses no network and no clock.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "alerting/routing/openid_provider.h"

namespace hearth::server {

struct Vouched {
  // Their issuer, subject and name. Of the grants that their claims match, those with the highest
  // role give their role and teams. With none they have no role.
  v1::Token person;
  bool has_second_factor = false;
};

// `keys` is the provider's JWK set. UNAUTHENTICATED says what is wrong, and quotes nothing.
absl::StatusOr<Vouched> ReadIdToken(const alerting::OpenIdProvider& provider,
                                    const std::string& token, const std::string& keys,
                                    const std::string& nonce, absl::Time now);

}  // namespace hearth::server
