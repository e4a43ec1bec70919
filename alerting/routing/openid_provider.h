// The config file's [openid]: who vouches for people, and what their claims entitle them to.
#pragma once

#include <string>
#include <vector>

#include "hearth/v1/access.pb.h"

namespace hearth::alerting {

struct OpenIdProvider {
  struct Grant {
    std::vector<std::string> when;  // Any of these values of the claims.
    v1::Role role = v1::ROLE_UNSPECIFIED;
    std::vector<std::string> teams;
    bool all_teams = false;
  };

  std::string issuer;
  std::string client_id;
  std::string client_secret;  // Empty for a public client.
  std::string ca_file;
  std::string redirect_uri;
  std::string label;
  std::vector<std::string> scopes;
  // Each is a claim's name, or a path to one with dots between its parts.
  std::vector<std::string> claims;
  bool always_checks_second_factor = false;
  std::vector<Grant> grants;
};

}  // namespace hearth::alerting
