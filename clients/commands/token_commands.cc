#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "base/private_file.h"
#include "base/spelling.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/secrets.h"
#include "clients/commands/commands.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"
#include "hearth/v1/sign_in.pb.h"

namespace hearth::clients {
namespace {

// A team may get its residents later, but a mistyped one hides them from the token's holder.
absl::Status PointOutEmptyTeams(const Invocation& invocation, const v1::Token& token) {
  if (token.teams().empty()) return absl::OkStatus();
  v1::ListCaseloadRequest request;
  request.set_page_size(1);
  ASSIGN_OR_RETURN(const auto caseload, invocation.client->Call<v1::ListCaseloadResponse>(request));
  for (const std::string& team : token.teams()) {
    if (std::ranges::count(caseload.teams(), NameKey(team), NameKey) > 0) continue;
    fmt::print(stderr, "No resident is in team \"{}\" yet. Check its spelling.\n", Printable(team));
  }
  return absl::OkStatus();
}

std::string SayInUtc(const google::protobuf::Timestamp& time) {
  return FormatLocal(FromProto(time), absl::UTCTimeZone());
}

// For a Token or a SetTokenExpiryRequest.
absl::Status ReadExpiry(const std::string& text, auto& message) {
  if (text.empty() || text == "never") return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::Time time, ParseTime(text, absl::UTCTimeZone()));
  *message.mutable_expire_time() = ToProto(time);
  return absl::OkStatus();
}

std::string HowItSignsIn(const v1::Token& token) {
  if (!token.issuer().empty()) return token.is_cut_off() ? "cut off" : "OpenID";
  std::vector<std::string> ways;
  if (token.is_program()) ways.emplace_back("program");
  if (token.has_password()) ways.emplace_back("password");
  if (token.has_second_factor()) ways.emplace_back("second factor");
  return fmt::format("{}", fmt::join(ways, ", "));
}

absl::Status AddToken(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::CreateTokenRequest request;
  request.mutable_token()->set_name(arguments.Text("NAME"));
  request.mutable_token()->set_role(EnumArgument<v1::Role>(arguments, "--role"));
  request.mutable_token()->set_resident(arguments.Text("--resident"));
  for (const std::string& team : arguments.List("--team")) request.mutable_token()->add_teams(team);
  request.mutable_token()->set_all_teams(arguments.Has("--all-teams"));
  request.mutable_token()->set_is_program(arguments.Has("--program"));
  RETURN_IF_ERROR(ReadExpiry(arguments.Text("--expires"), *request.mutable_token()));
  const std::string output = arguments.Text("--output");
  if (std::error_code ignored; std::filesystem::exists(output, ignored)) {
    return absl::AlreadyExistsError(output + " exists, and may hold the only copy of a secret");
  }
  RETURN_IF_ERROR(PointOutEmptyTeams(invocation, request.token()));
  ASSIGN_OR_RETURN(const auto created, invocation.client->Call<v1::CreateTokenResponse>(request));
  if (!output.empty()) {
    absl::Status written = WritePrivateFile(output, created.secret() + "\n");
    if (!written.ok()) {
      v1::RevokeTokenRequest undo;
      undo.set_name(created.token().name());
      invocation.client->Call<v1::Token>(undo).IgnoreError();
    }
    return written;
  }
  if (!PrintedAsJson(invocation, created)) fmt::print("{}\n", created.secret());
  return absl::OkStatus();
}

absl::Status ListTokens(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto all,
                   invocation.client->AllPages<v1::ListTokensResponse>(v1::ListTokensRequest()));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::Token& token : all.tokens()) {
    const std::string scope =
        token.all_teams() ? "all teams"
                          : token.resident() + fmt::format("{}", fmt::join(token.teams(), ", "));
    rows.push_back({token.name(),
                    token.role() == v1::ROLE_UNSPECIFIED
                        ? "none"
                        : EnumWord(v1::Role_descriptor(), token.role()),
                    scope, HowItSignsIn(token), SayInUtc(token.create_time()),
                    token.has_last_use_time() ? SayInUtc(token.last_use_time()) : "",
                    token.has_expire_time() ? SayInUtc(token.expire_time()) : ""});
  }
  PrintTable({"Name", "Role", "Teams or resident", "Sign-in", "Made (UTC)", "Last used", "Expires"},
             rows);
  return absl::OkStatus();
}

absl::Status SetPassword(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto caller, invocation.client->Call<v1::Token>(v1::GetCallerRequest()));
  v1::SetPasswordRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  if (caller.has_password() && caller.role() != v1::ROLE_ADMINISTRATOR) {
    request.set_current_password(AskSecret("Current password: "));
  }
  if (!invocation.arguments.Has("--remove")) {
    request.set_password(AskSecret("New password: "));
    if (request.password().empty()) return absl::InvalidArgumentError("no password was given");
  }
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token)) {
    fmt::print("{} {}.\n", Printable(token.name()),
               token.has_password() ? "can sign in with this password" : "has no password now");
  }
  return absl::OkStatus();
}

absl::Status SetTeams(const Invocation& invocation) {
  v1::SetTokenTeamsRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  for (const std::string& team : invocation.arguments.List("--team")) request.add_teams(team);
  request.set_all_teams(invocation.arguments.Has("--all-teams"));
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token))
    fmt::print("Changed the teams of {}.\n", Printable(token.name()));
  return PointOutEmptyTeams(invocation, token);
}

absl::Status RevokeToken(const Invocation& invocation) {
  v1::RevokeTokenRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token)) fmt::print("Revoked {}.\n", Printable(token.name()));
  return absl::OkStatus();
}

absl::Status SetExpiry(const Invocation& invocation) {
  v1::SetTokenExpiryRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  RETURN_IF_ERROR(ReadExpiry(invocation.arguments.Text("WHEN"), request));
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token)) {
    fmt::print("{} {}.\n", Printable(token.name()),
               token.has_expire_time() ? "expires at " + SayInUtc(token.expire_time()) + " UTC"
                                       : "never expires");
  }
  return absl::OkStatus();
}

absl::Status SetHolder(const Invocation& invocation) {
  v1::SetTokenHolderRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  request.set_is_program(absl::EqualsIgnoreCase(invocation.arguments.Text("HOLDER"), "program"));
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token)) {
    fmt::print("{} is a {}'s token.\n", Printable(token.name()),
               token.is_program() ? "program" : "person");
  }
  return absl::OkStatus();
}

absl::Status Readmit(const Invocation& invocation) {
  v1::ReadmitPersonRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token))
    fmt::print("{} may sign in again.\n", Printable(token.name()));
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> TokenCommands() {
  const Option name = {"NAME", "The person, app or hub that holds it"};
  return {
      {"tokens add",
       "Make a token, and show its secret this once",
       Needs::kServer,
       {name,
        {.name = "--role",
         .help = "What it may do",
         .choices = EnumChoices(v1::Role_descriptor()),
         .required = true},
        {"--team", "For a coordinator or a viewer: whose residents they see", Option::kList},
        {"--all-teams", "Or every resident", Option::kFlag},
        {"--resident", "For a device: the one home that it writes to"},
        {"--program", "A program holds it, so it needs no second factor", Option::kFlag},
        {"--expires", "A date or a time, in UTC, from which it is refused"},
        {"--output", "Write the secret to this file, for its owner alone, and print nothing"}},
       AddToken},
      {"tokens password",
       "Set the dashboard password, from the keyboard or standard input",
       Needs::kServer,
       {name, {"--remove", "Remove the password", Option::kFlag}},
       SetPassword},
      {"tokens teams",
       "Change whose residents a coordinator or a viewer sees",
       Needs::kServer,
       {name,
        {"--team", "Each of their teams", Option::kList},
        {"--all-teams", "Or every resident", Option::kFlag}},
       SetTeams},
      {"tokens expiry",
       "Change when a token expires",
       Needs::kServer,
       {name, {"WHEN", "A date or a time, in UTC, or \"never\""}},
       SetExpiry},
      {"tokens holder",
       "Say whether a person or a program holds a token",
       Needs::kServer,
       {name,
        {.name = "HOLDER",
         .help = "A program needs no second factor",
         .choices = {"person", "program"}}},
       SetHolder},
      {"tokens readmit",
       "Let someone who was cut off sign in through OpenID Connect again",
       Needs::kServer,
       {name},
       Readmit},
      {"tokens list", "List tokens", Needs::kServer, {}, ListTokens},
      {"tokens revoke",
       "Revoke a token, or cut off someone who signs in through OpenID Connect",
       Needs::kServer,
       {name},
       RevokeToken},
  };
}

}  // namespace hearth::clients
