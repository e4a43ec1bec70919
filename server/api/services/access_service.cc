#include "server/api/services/access_service.h"

#include <algorithm>

#include "server/records/validation.h"

namespace hearth::server {
namespace {

// One that the token has already stays as it is, lest its holder come to see another team unasked.
absl::Status SpellNewTeams(const Directory& directory, const Caller& caller,
                           const v1::Token& before,
                           google::protobuf::RepeatedPtrField<std::string>& teams) {
  RETURN_IF_ERROR(CheckTeamCount(teams.size()));
  for (std::string& team : teams) {
    if (std::ranges::count(before.teams(), team) > 0) continue;
    ASSIGN_OR_RETURN(team, directory.SpellTeam(caller, team));
  }
  return absl::OkStatus();
}

}  // namespace

void AddAccessService(Api& api, Tokens& tokens, SignIns& sign_ins, const Residents& residents,
                      const Directory& directory) {
  api.Unary<v1::GetCallerRequest, v1::Token>([](const Caller& caller, auto&) { return caller; });

  api.Edit<v1::CreateTokenRequest, v1::CreateTokenResponse>(
      [&](auto& caller, const auto& request,
          Changes& changes) -> absl::StatusOr<v1::CreateTokenResponse> {
        const std::string& resident = request.token().resident();
        if (!resident.empty()) RETURN_IF_ERROR(residents.Find(resident).status());
        v1::Token token = request.token();
        RETURN_IF_ERROR(SpellNewTeams(directory, caller, v1::Token(), *token.mutable_teams()));
        ASSIGN_OR_RETURN(v1::CreateTokenResponse created, tokens.Create(std::move(token)));
        changes = ChangesBetween(v1::Token(), created.token());
        return created;
      });

  api.Edit<v1::SetTokenTeamsRequest, v1::Token>([&](auto& caller, const auto& request,
                                                    Changes& changes) -> absl::StatusOr<v1::Token> {
    const auto before = tokens.Find(request.name());
    if (before && !before->stored.token().issuer().empty()) {
      return absl::FailedPreconditionError("their teams come from the OpenID provider");
    }
    v1::SetTokenTeamsRequest spelt = request;
    RETURN_IF_ERROR(SpellNewTeams(directory, caller, before ? before->stored.token() : v1::Token(),
                                  *spelt.mutable_teams()));
    ASSIGN_OR_RETURN(v1::Token token, tokens.SetTeams(spelt));
    if (before) changes = ChangesBetween(before->stored.token(), token);
    return token;
  });

  api.Edit<v1::RevokeTokenRequest, v1::Token>(
      [&](auto&, const auto& request, Changes& changes) -> absl::StatusOr<v1::Token> {
        ASSIGN_OR_RETURN(v1::Token revoked, tokens.Revoke(request.name()));
        changes = revoked.is_cut_off() ? Changes{{"is_cut_off", "false", "true"}}
                                       : ChangesBetween(revoked, v1::Token());
        return revoked;
      });

  api.Edit<v1::SetPasswordRequest, v1::Token>([&](const Caller& caller, const auto& request,
                                                  Changes& changes) -> absl::StatusOr<v1::Token> {
    const std::string& name = request.name().empty() ? caller.name() : request.name();
    if (caller.role() != v1::ROLE_ADMINISTRATOR) {
      if (name != caller.name()) {
        return absl::PermissionDeniedError("only an administrator sets another's password");
      }
      RETURN_IF_ERROR(sign_ins.ConfirmPassword(caller, request.current_password()));
    }
    const auto before = tokens.Find(name);
    ASSIGN_OR_RETURN(v1::Token token, tokens.SetPassword(name, request.password()));
    changes = {ChangeOfSecret("password", before && before->stored.token().has_password(),
                              token.has_password())};
    return token;
  });

  api.Unary<v1::ListTokensRequest, v1::ListTokensResponse>(
      [&](auto&, const auto& request) -> absl::StatusOr<v1::ListTokensResponse> {
        ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
        v1::ListTokensResponse response;
        for (v1::Token& token : tokens.List(request.page_token(), size + 1)) {
          if (response.tokens_size() == size) {
            response.set_next_page_token(response.tokens(size - 1).name());
          } else {
            *response.add_tokens() = std::move(token);
          }
        }
        return response;
      });
}

}  // namespace hearth::server
