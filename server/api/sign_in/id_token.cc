#include "server/api/sign_in/id_token.h"

#include <cjose/cjose.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "server/api/sign_in/loose_json.h"

namespace hearth::server {
namespace {

using nlohmann::json;

// Between the provider's clock and ours.
constexpr absl::Duration kClockSlack = absl::Minutes(2);
constexpr size_t kFewestRsaBits = 2048;
constexpr size_t kLongestSubject = 255;

absl::Status BadIdToken(const std::string& fault) {
  return absl::UnauthenticatedError("the provider's ID token is refused: " + fault);
}

// cjose aborts the program on some text that is not.
bool IsBase64Url(absl::string_view text) {
  const absl::string_view digits = text.substr(0, text.find('='));
  const absl::string_view padding = text.substr(digits.size());
  const auto is_digit = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  return std::ranges::all_of(digits, is_digit) && digits.size() % 4 != 1 &&
         (padding.empty() || padding == std::string((4 - digits.size() % 4) % 4, '='));
}

// The public part of a key, if it may sign with this algorithm. Else null.
json PublicKeyFor(const std::string& algorithm, const json& key) {
  const auto is_unset_or = [&](const char* name, const std::string& value) {
    return !key.contains(name) || TextMember(key, name) == value;
  };
  const bool is_curve = algorithm == "ES256";
  if (TextMember(key, "kty") != (is_curve ? "EC" : "RSA") || !is_unset_or("use", "sig") ||
      !is_unset_or("alg", algorithm) || (is_curve && TextMember(key, "crv") != "P-256")) {
    return nullptr;
  }
  json part = is_curve ? json{{"kty", "EC"}, {"crv", "P-256"}} : json{{"kty", "RSA"}};
  for (const char* name : is_curve ? std::array{"x", "y"} : std::array{"n", "e"}) {
    const std::string number = TextMember(key, name);
    if (number.empty() || !IsBase64Url(number)) return nullptr;
    part[name] = number;
  }
  return part;
}

absl::StatusOr<json> SignedClaims(const std::string& token, const std::string& keys) {
  const std::vector<absl::string_view> parts = absl::StrSplit(token, '.');
  if (parts.size() != 3 || !std::ranges::all_of(parts, IsBase64Url)) {
    return BadIdToken("it is not signed");
  }
  const std::unique_ptr<cjose_jws_t, decltype(&cjose_jws_release)> signed_token(
      cjose_jws_import(token.data(), token.size(), nullptr), cjose_jws_release);
  if (!signed_token) return BadIdToken("it is not signed");
  cjose_header_t* header = cjose_jws_get_protected(signed_token.get());
  const auto in_header = [&](const char* name) -> std::string {
    const char* text = cjose_header_get(header, name, nullptr);
    return text == nullptr ? "" : text;
  };
  // Not HS256, with which a public key or the client's secret would do for signing.
  const std::string algorithm = in_header("alg");
  if (algorithm != "RS256" && algorithm != "PS256" && algorithm != "ES256") {
    return BadIdToken("its algorithm is not RS256, PS256 or ES256");
  }
  if (std::unique_ptr<char, decltype(&std::free)>(cjose_header_get_raw(header, "crit", nullptr),
                                                  std::free)) {
    return BadIdToken("it needs an extension");
  }

  const std::string id = in_header("kid");
  const json set = ParseLoosely(keys);
  std::vector<std::string> fitting;
  for (const json& each : MemberOf(set, "keys")) {
    if (!id.empty() && TextMember(each, "kid") != id) continue;
    const json part = PublicKeyFor(algorithm, each);
    if (!part.is_null()) fitting.push_back(part.dump());
  }
  if (fitting.size() != 1) return BadIdToken("its key is not one of the provider's");
  const std::unique_ptr<cjose_jwk_t, decltype(&cjose_jwk_release)> key(
      cjose_jwk_import(fitting[0].data(), fitting[0].size(), nullptr), cjose_jwk_release);
  if (!key ||
      (algorithm != "ES256" && cjose_jwk_get_keysize(key.get(), nullptr) < kFewestRsaBits)) {
    return BadIdToken("its key is faulty or too short");
  }
  uint8_t* payload = nullptr;
  size_t size = 0;
  if (!cjose_jws_verify(signed_token.get(), key.get(), nullptr) ||
      !cjose_jws_get_plaintext(signed_token.get(), &payload, &size, nullptr)) {
    return BadIdToken("its signature is wrong");
  }
  return ParseLoosely({reinterpret_cast<const char*>(payload), size});
}

absl::Status CheckClaims(const alerting::OpenIdProvider& provider, const json& claims,
                         const std::string& nonce, absl::Time now) {
  if (TextMember(claims, "iss") != provider.issuer) return BadIdToken("its issuer is another");
  const std::set<std::string> audience = TextsIn(MemberOf(claims, "aud"));
  if (!audience.contains(provider.client_id) || ((audience.size() > 1 || claims.contains("azp")) &&
                                                 TextMember(claims, "azp") != provider.client_id)) {
    return BadIdToken("its audience is another");
  }
  if (TextMember(claims, "nonce") != nonce) return BadIdToken("its nonce is another sign-in's");
  const auto time = [&](const char* name, absl::Time otherwise) {
    const json& seconds = MemberOf(claims, name);
    return seconds.is_number() ? absl::UnixEpoch() + absl::Seconds(seconds.get<double>())
                               : otherwise;
  };
  if (time("exp", absl::InfinitePast()) <= now - kClockSlack) {
    return BadIdToken("it has expired, or a clock is wrong");
  }
  if (std::max(time("iat", absl::InfiniteFuture()), time("nbf", now)) > now + kClockSlack) {
    return BadIdToken("it is not valid yet, or a clock is wrong");
  }
  const std::string subject = TextMember(claims, "sub");
  if (subject.empty() || subject.size() > kLongestSubject) return BadIdToken("it is about nobody");
  return absl::OkStatus();
}

// Some providers put dots in a claim's own name.
const json& ClaimAt(const json& claims, const std::string& path) {
  if (claims.contains(path)) return MemberOf(claims, path);
  const json* place = &claims;
  for (const absl::string_view part : absl::StrSplit(path, '.')) {
    place = &MemberOf(*place, std::string(part));
  }
  return *place;
}

void Entitle(const alerting::OpenIdProvider& provider, const json& claims, v1::Token& person) {
  std::set<std::string> values;
  for (const std::string& path : provider.claims) values.merge(TextsIn(ClaimAt(claims, path)));
  for (const v1::Role role : {v1::ROLE_ADMINISTRATOR, v1::ROLE_COORDINATOR, v1::ROLE_VIEWER}) {
    std::set<std::string> teams;
    for (const alerting::OpenIdProvider::Grant& grant : provider.grants) {
      const auto is_held = [&](const std::string& value) { return values.contains(value); };
      if (grant.role != role || std::ranges::none_of(grant.when, is_held)) continue;
      person.set_role(role);
      if (grant.all_teams) person.set_all_teams(true);
      teams.insert(grant.teams.begin(), grant.teams.end());
    }
    if (!person.all_teams()) person.mutable_teams()->Assign(teams.begin(), teams.end());
    if (person.role() == role) return;
  }
}

// By the names of RFC 8176.
bool UsedTwoFactors(const json& claims) {
  const std::set<std::string> methods = TextsIn(MemberOf(claims, "amr"));
  const auto has = [&](const char* method) { return methods.contains(method); };
  return has("mfa") ||
         (has("pwd") &&
          std::ranges::any_of(std::array{"otp", "hwk", "swk", "sc", "sms", "tel"}, has));
}

}  // namespace

absl::StatusOr<Vouched> ReadIdToken(const alerting::OpenIdProvider& provider,
                                    const std::string& token, const std::string& keys,
                                    const std::string& nonce, absl::Time now) {
  ASSIGN_OR_RETURN(const json claims, SignedClaims(token, keys));
  RETURN_IF_ERROR(CheckClaims(provider, claims, nonce, now));
  Vouched vouched{.has_second_factor =
                      provider.always_checks_second_factor || UsedTwoFactors(claims)};
  v1::Token& person = vouched.person;
  person.set_issuer(provider.issuer);
  person.set_subject(TextMember(claims, "sub"));
  for (const char* claim : {"name", "preferred_username", "email", "sub"}) {
    if (person.name().empty()) person.set_name(TextMember(claims, claim));
  }
  Entitle(provider, claims, person);
  return vouched;
}

}  // namespace hearth::server
