#include "server/records/tokens.h"

#include <fmt/core.h>
#include <sodium.h>

#include <algorithm>

#include "base/private_file.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/secrets.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

constexpr char kAdminName[] = "admin";
constexpr int kShortestPassword = 12;

absl::Status CheckToken(const v1::Token& token) {
  RETURN_IF_ERROR(CheckName("the token's name", token.name()));
  if (token.name().empty()) return absl::InvalidArgumentError("a token needs a name");
  if (token.role() == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(token.role())) {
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
  RETURN_IF_ERROR(CheckTeamCount(token.teams_size()));
  for (const std::string& team : token.teams()) {
    RETURN_IF_ERROR(CheckName("a team", team));
    if (team.empty()) return absl::InvalidArgumentError("a team needs a name");
  }
  return absl::OkStatus();
}

absl::Status NoSuchToken(const std::string& name) {
  return absl::NotFoundError(fmt::format("no token is named \"{:.200}\"", name));
}

}  // namespace

absl::StatusOr<std::string> Tokens::Load(const std::filesystem::path& admin_file) {
  if (sodium_init() < 0) return absl::InternalError("libsodium cannot start");
  RETURN_IF_ERROR(
      store_.Scan({Key(Table::kToken)},
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    const std::string hash(key.substr(1, key.size() - 2));
                    const absl::MutexLock lock(&mutex_);
                    RETURN_IF_ERROR(ParseStored(value, by_hash_[hash]));
                    hash_by_name_[by_hash_[hash].token().name()] = hash;
                    return true;
                  }));

  absl::StatusOr<std::string> secret = ReadSmallFile(admin_file);
  if (secret.ok() ? Authenticate(*secret).ok() : !absl::IsNotFound(secret.status())) return secret;
  v1::Token admin;
  admin.set_name(kAdminName);
  // After a restore, programs still hold the earlier one.
  for (int n = 2; Find(admin.name()); ++n) admin.set_name(fmt::format("{}-{}", kAdminName, n));
  admin.set_role(v1::ROLE_ADMINISTRATOR);
  ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, Create(admin));
  RETURN_IF_ERROR(WritePrivateFile(admin_file, created.secret() + "\n"));
  return created.secret();
}

absl::StatusOr<v1::Token> Tokens::Authenticate(std::string_view secret) const {
  if (secret.empty()) {
    return absl::UnauthenticatedError("this call needs the header \"authorization: Bearer TOKEN\"");
  }
  const std::string hash = HashOfSecret(secret);
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return absl::UnauthenticatedError("the token is unknown or revoked");
  return found->second.token();
}

std::optional<Tokens::Account> Tokens::Find(const std::string& name) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = hash_by_name_.find(name);
  if (found == hash_by_name_.end()) return std::nullopt;
  return Account{found->second, by_hash_.at(found->second)};
}

absl::Status Tokens::Save(Account account) {
  Batch batch;
  batch.Put(Key(Table::kToken).Add(account.secret_hash), account.stored);
  RETURN_IF_ERROR(store_.Write(batch));
  const absl::MutexLock lock(&mutex_);
  hash_by_name_[account.stored.token().name()] = account.secret_hash;
  by_hash_[account.secret_hash] = std::move(account.stored);
  return absl::OkStatus();
}

absl::StatusOr<v1::CreateTokenResponse> Tokens::Create(v1::Token token) {
  RETURN_IF_ERROR(CheckToken(token));
  *token.mutable_create_time() = ToProto(clock_.Now());
  token.clear_has_password();

  const absl::MutexLock edit(&edit_mutex_);
  if (Find(token.name())) {
    return absl::AlreadyExistsError("there is a token named \"" + token.name() + "\" already");
  }
  v1::CreateTokenResponse response;
  response.set_secret(NewSecret("hearth_"));
  Account account{HashOfSecret(response.secret())};
  *account.stored.mutable_token() = *response.mutable_token() = std::move(token);
  RETURN_IF_ERROR(Save(std::move(account)));
  return response;
}

absl::StatusOr<v1::Token> Tokens::SetPassword(const std::string& name,
                                              const std::string& password) {
  RETURN_IF_ERROR(CheckLine("the password", password));
  std::string hash;
  if (!password.empty()) {
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    if (std::ranges::count_if(password, starts_character) < kShortestPassword) {
      return absl::InvalidArgumentError(
          fmt::format("a password has at least {} characters", kShortestPassword));
    }
    ASSIGN_OR_RETURN(hash, HashOfPassword(password));
  }
  const absl::MutexLock edit(&edit_mutex_);
  std::optional<Account> account = Find(name);
  if (!account) return NoSuchToken(name);
  if (account->stored.token().role() == v1::ROLE_DEVICE) {
    return absl::InvalidArgumentError("a device does not sign in, so it has no password");
  }
  account->stored.mutable_token()->set_has_password(!hash.empty());
  account->stored.set_password_hash(hash);
  RETURN_IF_ERROR(Save(*account));
  return account->stored.token();
}

absl::StatusOr<v1::Token> Tokens::SetTeams(const v1::SetTokenTeamsRequest& request) {
  const absl::MutexLock edit(&edit_mutex_);
  std::optional<Account> account = Find(request.name());
  if (!account) return NoSuchToken(request.name());
  v1::Token& token = *account->stored.mutable_token();
  *token.mutable_teams() = request.teams();
  token.set_all_teams(request.all_teams());
  RETURN_IF_ERROR(CheckToken(token));
  RETURN_IF_ERROR(Save(*account));
  return token;
}

bool Tokens::HasDeviceOf(const std::string& resident) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return std::ranges::any_of(by_hash_, [&](const auto& each) {
    return each.second.token().role() == v1::ROLE_DEVICE &&
           each.second.token().resident() == resident;
  });
}

absl::StatusOr<v1::Token> Tokens::Revoke(const std::string& name) {
  const absl::MutexLock edit(&edit_mutex_);
  const std::optional<Account> account = Find(name);
  if (!account) return NoSuchToken(name);
  Batch batch;
  batch.Delete(Key(Table::kToken).Add(account->secret_hash));
  RETURN_IF_ERROR(store_.Write(batch));
  const absl::MutexLock lock(&mutex_);
  by_hash_.erase(account->secret_hash);
  hash_by_name_.erase(name);
  return account->stored.token();
}

std::vector<v1::Token> Tokens::List(const std::string& after, size_t limit) const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<v1::Token> tokens;
  for (auto it = hash_by_name_.upper_bound(after);
       it != hash_by_name_.end() && tokens.size() < limit; ++it) {
    tokens.push_back(by_hash_.at(it->second).token());
  }
  return tokens;
}

}  // namespace hearth::server
