#include <fmt/core.h>

#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "hearth/v1/access.pb.h"
#include "proto/private_file.h"
#include "proto/times.h"

namespace hearth::clients {
namespace {

absl::Status AddToken(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  v1::CreateTokenRequest request;
  request.mutable_token()->set_name(arguments.Text("NAME"));
  request.mutable_token()->set_role(EnumArgument<v1::Role>(arguments, "--role"));
  request.mutable_token()->set_resident(arguments.Text("--resident"));
  ASSIGN_OR_RETURN(const auto created, invocation.client->Call<v1::CreateTokenResponse>(request));
  if (arguments.Has("--output")) {
    return WritePrivateFile(std::filesystem::absolute(arguments.Text("--output")),
                            created.secret() + "\n");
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
    rows.push_back({token.name(), EnumWord(v1::Role_descriptor(), token.role()), token.resident(),
                    FormatLocal(FromProto(token.create_time()), absl::UTCTimeZone())});
  }
  PrintTable({"Name", "Role", "Resident", "Made (UTC)"}, rows);
  return absl::OkStatus();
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
        {"--resident", "For a device: the one home that it writes to"},
        {"--output", "Write the secret to this file, for its owner alone, and print nothing"}},
       AddToken},
      {"tokens list", "List tokens", Needs::kServer, {}, ListTokens},
      {"tokens revoke", "Revoke a token", Needs::kServer, {name}, RevokeToken},
  };
}

}  // namespace hearth::clients
