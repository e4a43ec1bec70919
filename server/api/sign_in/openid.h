// OpenID Connect's code flow, with PKCE. The provider is asked only when someone signs in.
// Thread-safe.
//
// Between the two halves the server keeps nothing. The browser holds one secret, the attempt, from
// which the state, the nonce and the PKCE verifier all follow. So any Hearth can finish what
// another began, and a flood of beginnings fills nothing.
#pragma once

#include <atomic>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/api/sign_in/id_token.h"
#include "server/engine/channels/transport.h"
#include "server/records/sessions.h"

namespace hearth::server {

class OpenId {
 public:
  OpenId(const Clock& clock, Sessions& sessions) : clock_(clock), sessions_(sessions) {}

  struct Beginning {
    std::string url;  // Where the browser goes.
    std::string attempt;
  };
  absl::StatusOr<Beginning> Begin(const alerting::OpenIdProvider& provider);

  // The provider has sent the browser back with `state` and `code`. An attempt succeeds once.
  absl::StatusOr<Vouched> Finish(const alerting::OpenIdProvider& provider,
                                 const std::string& attempt, const std::string& state,
                                 const std::string& code);

 private:
  struct Discovered {
    std::string issuer;
    absl::Time time = absl::InfinitePast();
    std::string authorization_url;
    std::string token_url;
    std::string keys_url;
    bool takes_basic = true;  // Else the client's secret goes in the form.
  };

  absl::StatusOr<Discovered> Discover(const alerting::OpenIdProvider& provider);
  absl::StatusOr<std::string> Redeem(const alerting::OpenIdProvider& provider,
                                     const Discovered& found, const std::string& code,
                                     const std::string& verifier);
  absl::StatusOr<Fetched> Ask(const alerting::Endpoint& endpoint, const std::string& form = "");

  const Clock& clock_;
  Sessions& sessions_;
  std::atomic<int> asking_ = 0;
  absl::Mutex mutex_;
  Discovered discovered_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
