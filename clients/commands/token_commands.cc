#include <fmt/format.h>

#include <algorithm>

#include "base/private_file.h"
#include "base/spelling.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/secrets.h"
#include "clients/commands/commands.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/caseload.pb.h"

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

absl::Status AddToken(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::CreateTokenRequest request;
  request.mutable_token()->set_name(arguments.Text("NAME"));
  request.mutable_token()->set_role(EnumArgument<v1::Role>(arguments, "--role"));
  request.mutable_token()->set_resident(arguments.Text("--resident"));
  for (const std::string& team : arguments.List("--team")) request.mutable_token()->add_teams(team);
  request.mutable_token()->set_all_teams(arguments.Has("--all-teams"));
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
    rows.push_back({token.name(), EnumWord(v1::Role_descriptor(), token.role()), scope,
                    token.has_password() ? "yes" : "",
                    FormatLocal(FromProto(token.create_time()), absl::UTCTimeZone())});
  }
  PrintTable({"Name", "Role", "Teams or resident", "Password", "Made (UTC)"}, rows);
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
      {"tokens list", "List tokens", Needs::kServer, {}, ListTokens},
      {"tokens revoke", "Revoke a token", Needs::kServer, {name}, RevokeToken},
  };
}

}  // namespace hearth::clients
