#include "server/api/sign_in/openid.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "server/api/sign_in/loose_json.h"
#include "server/engine/channels/url.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

// Time to find a phone, or to change a password that has run out.
constexpr absl::Duration kAttemptLasts = absl::Minutes(15);
constexpr absl::Duration kDiscoveryLasts = absl::Minutes(5);
// Anyone can make Hearth ask, and a provider that hangs must not take every thread.
constexpr int kMostAsking = 32;

std::string FromAttempt(std::string_view what, const std::string& attempt) {
  return HashOfSecret(fmt::format("{} {}", what, attempt));
}

std::string ChallengeOf(const std::string& verifier) {
  std::array<char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(reinterpret_cast<unsigned char*>(hash.data()),
                     reinterpret_cast<const unsigned char*>(verifier.data()), verifier.size());
  return absl::WebSafeBase64Escape({hash.data(), hash.size()});
}

std::string FormOf(const std::map<std::string, std::string>& fields) {
  std::string form;
  for (const auto& [name, value] : fields) {
    form += fmt::format("{}{}={}", form.empty() ? "" : "&", name, EscapeForUrl(value));
  }
  return form;
}

absl::Status ProviderFails(const std::string& how) {
  return absl::UnavailableError("the OpenID provider cannot be used: " + how);
}

}  // namespace

absl::StatusOr<Fetched> OpenId::Ask(const alerting::Endpoint& endpoint, const std::string& form) {
  const absl::Cleanup leave = [this] { --asking_; };
  if (++asking_ > kMostAsking) {
    return absl::ResourceExhaustedError("many people are signing in; try again in a moment");
  }
  absl::StatusOr<Fetched> answer = Fetch(endpoint, form);
  if (!answer.ok()) return ProviderFails(std::string(answer.status().message()));
  // These two are how a code or a client is turned down.
  if (answer->status == 200 ||
      (!form.empty() && (answer->status == 400 || answer->status == 401))) {
    return answer;
  }
  return ProviderFails(fmt::format("it answered HTTP {}", answer->status));
}

absl::StatusOr<OpenId::Discovered> OpenId::Discover(const alerting::OpenIdProvider& provider) {
  const absl::Time now = clock_.Now();
  if (const absl::MutexLock lock(&mutex_);
      discovered_.issuer == provider.issuer &&
      absl::AbsDuration(now - discovered_.time) < kDiscoveryLasts) {
    return discovered_;
  }
  const std::string base(absl::StripSuffix(provider.issuer, "/"));
  ASSIGN_OR_RETURN(const Fetched answer, Ask({.url = base + "/.well-known/openid-configuration",
                                              .ca_file = provider.ca_file}));
  const nlohmann::json document = ParseLoosely(answer.body);
  const std::set<std::string> ways =
      TextsIn(MemberOf(document, "token_endpoint_auth_methods_supported"));
  Discovered found{.issuer = TextMember(document, "issuer"),
                   .time = now,
                   .authorization_url = TextMember(document, "authorization_endpoint"),
                   .token_url = TextMember(document, "token_endpoint"),
                   .keys_url = TextMember(document, "jwks_uri"),
                   .takes_basic = ways.empty() || ways.contains("client_secret_basic")};
  if (found.issuer != provider.issuer) {
    return ProviderFails("its discovery document does not give the config's issuer, to the letter");
  }
  for (const std::string& url : {found.authorization_url, found.token_url, found.keys_url}) {
    if (!Url::Parse(url).IsSafeHttp()) return ProviderFails("an address of it is not https://");
  }
  const absl::MutexLock lock(&mutex_);
  return discovered_ = std::move(found);
}

absl::StatusOr<OpenId::Beginning> OpenId::Begin(const alerting::OpenIdProvider& provider) {
  ASSIGN_OR_RETURN(const Discovered found, Discover(provider));
  // The nonce follows from the time too, so nobody can change it.
  const std::string attempt = NewSecret(fmt::format("{}.", absl::ToUnixSeconds(clock_.Now())));
  std::set<std::string> scopes(provider.scopes.begin(), provider.scopes.end());
  scopes.insert({"openid", "profile"});
  const std::string query =
      FormOf({{"response_type", "code"},
              {"client_id", provider.client_id},
              {"redirect_uri", provider.redirect_uri},
              {"scope", fmt::format("{}", fmt::join(scopes, " "))},
              {"state", FromAttempt("state", attempt)},
              {"nonce", FromAttempt("nonce", attempt)},
              {"code_challenge", ChallengeOf(FromAttempt("verifier", attempt))},
              {"code_challenge_method", "S256"}});
  const std::string& url = found.authorization_url;
  return Beginning{url + (absl::StrContains(url, '?') ? "&" : "?") + query, attempt};
}

absl::StatusOr<std::string> OpenId::Redeem(const alerting::OpenIdProvider& provider,
                                           const Discovered& found, const std::string& code,
                                           const std::string& verifier) {
  alerting::Endpoint endpoint{.url = found.token_url, .ca_file = provider.ca_file};
  std::map<std::string, std::string> form = {{"grant_type", "authorization_code"},
                                             {"code", code},
                                             {"redirect_uri", provider.redirect_uri},
                                             {"code_verifier", verifier}};
  if (!provider.client_secret.empty() && found.takes_basic) {
    endpoint.username = EscapeForUrl(provider.client_id);
    endpoint.password = EscapeForUrl(provider.client_secret);
  } else {
    form["client_id"] = provider.client_id;
    if (!provider.client_secret.empty()) form["client_secret"] = provider.client_secret;
  }
  ASSIGN_OR_RETURN(const Fetched answer, Ask(endpoint, FormOf(form)));
  const nlohmann::json body = ParseLoosely(answer.body);
  if (answer.status == 200) return TextMember(body, "id_token");
  if (answer.status == 401 || TextMember(body, "error") == "invalid_client") {
    return ProviderFails("it does not take Hearth's client_id and secret");
  }
  return absl::UnauthenticatedError("the provider refused the code; sign in again");
}

absl::StatusOr<Vouched> OpenId::Finish(const alerting::OpenIdProvider& provider,
                                       const std::string& attempt, const std::string& state,
                                       const std::string& code) {
  int64_t seconds = 0;
  if (state != FromAttempt("state", attempt) ||
      !absl::SimpleAtoi(attempt.substr(0, attempt.find('.')), &seconds)) {
    return absl::UnauthenticatedError("that sign-in was not begun in this tab; sign in again");
  }
  const absl::Time start = absl::FromUnixSeconds(seconds);
  if (absl::AbsDuration(clock_.Now() - start) >= kAttemptLasts) {
    return absl::UnauthenticatedError("that sign-in took too long; sign in again");
  }
  ASSIGN_OR_RETURN(const Discovered found, Discover(provider));
  ASSIGN_OR_RETURN(const std::string token,
                   Redeem(provider, found, code, FromAttempt("verifier", attempt)));
  // Each time, so that a new key works at once and a withdrawn one stops at once.
  ASSIGN_OR_RETURN(const Fetched keys, Ask({.url = found.keys_url, .ca_file = provider.ca_file}));
  ASSIGN_OR_RETURN(Vouched vouched, ReadIdToken(provider, token, keys.body,
                                                FromAttempt("nonce", attempt), clock_.Now()));
  if (!sessions_.UseUp(attempt, start + kAttemptLasts)) {
    return absl::UnauthenticatedError("that sign-in has been used; sign in again");
  }
  return vouched;
}

}  // namespace hearth::server
