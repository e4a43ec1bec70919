#include "server/records/token_checks.h"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <vector>

#include "base/spelling.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

constexpr std::string_view kMarkOfPerson = "(SSO)";
// Leaves room for a number and the mark.
constexpr size_t kLongestGivenName = 180;

}  // namespace

std::string NameOfPerson(const std::string& given, int number) {
  const std::string tidy = TidyName(given);
  const bool is_usable = !tidy.empty() && CheckName("", tidy, kLongestGivenName).ok();
  return fmt::format("{}{} {}", is_usable ? tidy : "Unnamed",
                     number > 1 ? fmt::format(" {}", number) : "", kMarkOfPerson);
}

absl::Status CheckToken(const v1::Token& token) {
  if (token.role() == v1::ROLE_UNSPECIFIED && token.issuer().empty()) {
    return absl::InvalidArgumentError("a token needs a role");
  }
  if (token.role() == v1::ROLE_RELATIVE || !token.contact().empty() || token.is_invitation()) {
    return absl::InvalidArgumentError("a relative gets no token, but an invitation");
  }
  if ((token.role() == v1::ROLE_DEVICE) == token.resident().empty()) {
    return absl::InvalidArgumentError("a device's token names a resident, and no other does");
  }
  const bool has_caseload = token.role() == v1::ROLE_COORDINATOR || token.role() == v1::ROLE_VIEWER;
  if (int{token.all_teams()} + int{!token.teams().empty()} != int{has_caseload}) {
    return absl::InvalidArgumentError(
        "a coordinator's or viewer's token has either teams or all teams, and no other does");
  }
  if (token.role() == v1::ROLE_DEVICE && token.has_password()) {
    return absl::InvalidArgumentError("a device does not sign in, so it has no password");
  }
  if (!token.issuer().empty() && (token.has_password() || token.is_program())) {
    return absl::InvalidArgumentError(token.name() + " signs in through the OpenID provider alone");
  }
  if (token.is_program() && token.has_second_factor()) {
    return absl::InvalidArgumentError("a program's token has no second factor; reset that first");
  }
  return absl::OkStatus();
}

absl::Status CheckExpiry(const v1::Token& token, absl::Time now) {
  const google::protobuf::Timestamp& time = token.expire_time();
  if (!token.has_expire_time() ||
      (time.seconds() <= google::protobuf::util::TimeUtil::kTimestampMaxSeconds &&
       time.nanos() >= 0 && time.nanos() <= 999'999'999 && FromProto(time) > now)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("a token's expiry is in the future; to end it now, revoke it");
}

absl::Status CheckNewToken(const v1::Token& token, absl::Time now) {
  RETURN_IF_ERROR(CheckName("the token's name", token.name()));
  if (token.name().empty()) return absl::InvalidArgumentError("a token needs a name");
  if (NameKey(token.name()).ends_with(NameKey(kMarkOfPerson))) {
    return absl::InvalidArgumentError(fmt::format(
        "names that end in {} are for people who sign in through OpenID Connect", kMarkOfPerson));
  }
  if (!v1::Role_IsValid(token.role())) return absl::InvalidArgumentError("a token needs a role");
  RETURN_IF_ERROR(CheckToken(token));
  RETURN_IF_ERROR(CheckTeamsOfToken(token));
  return CheckExpiry(token, now);
}

absl::Status CheckTeamsOfToken(const v1::Token& token) {
  RETURN_IF_ERROR(CheckTeamCount(token.teams_size()));
  for (const std::string& team : token.teams()) {
    RETURN_IF_ERROR(CheckName("a team", team));
    if (team.empty()) return absl::InvalidArgumentError("a team needs a name");
  }
  return absl::OkStatus();
}

bool IsLastingAdministrator(const v1::Token& token) {
  return token.role() == v1::ROLE_ADMINISTRATOR && !token.has_expire_time() &&
         token.issuer().empty();
}

absl::Status CheckReadyForSecondFactors(std::span<const v1::Token> tokens) {
  std::vector<std::string> doubtful;
  bool has_administrator = false;
  for (const v1::Token& token : tokens) {
    if (token.role() == v1::ROLE_DEVICE || token.is_program()) continue;
    has_administrator |= token.role() == v1::ROLE_ADMINISTRATOR;
    if (token.issuer().empty() && !token.has_password() && !token.has_second_factor()) {
      doubtful.push_back(token.name());
    }
  }
  if (!doubtful.empty()) {
    return absl::FailedPreconditionError(fmt::format(
        "these tokens have no password, so programs may hold them, which would stop: {:.1000}. "
        "Give each a password, mark it as a program's, or revoke it",
        fmt::format("{}", fmt::join(doubtful, ", "))));
  }
  if (has_administrator) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "no administrator could then sign in to the dashboard; first give a person an "
      "administrator's token and a password");
}

}  // namespace hearth::server
