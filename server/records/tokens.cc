#include "server/records/tokens.h"

#include <fmt/core.h>
#include <sodium.h>

#include <algorithm>
#include <set>

#include "base/private_file.h"
#include "base/spelling.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/second_factor.h"
#include "server/records/secrets.h"
#include "server/records/text.h"
#include "server/records/token_checks.h"

namespace hearth::server {
namespace {

constexpr char kAdminName[] = "admin";
constexpr int kShortestPassword = 12;

Key SecondFactorMark() { return Key(Table::kMark).Add("second factor"); }

// A token's id is the hash of its secret. No secret has this for its hash.
std::string IdOfPerson(const v1::Token& person) {
  return "openid " + HashOfSecret(person.issuer() + '\n' + person.subject());
}

absl::Status NoSuchToken(const std::string& name) {
  return absl::NotFoundError(fmt::format("no token is named \"{:.200}\"", name));
}

void SetLastUse(v1::Token& token, int64_t seconds) {
  if (seconds != 0) token.mutable_last_use_time()->set_seconds(seconds);
}

void PutToken(const std::string& id, v1::StoredToken stored, int64_t last_use, Batch& batch) {
  SetLastUse(*stored.mutable_token(), last_use);
  batch.Put(Key(Table::kToken).Add(id), stored);
}

}  // namespace

absl::StatusOr<std::string> Tokens::Load(const std::filesystem::path& admin_file) {
  if (sodium_init() < 0) return absl::InternalError("libsodium cannot start");
  RETURN_IF_ERROR(
      store_.Scan({Key(Table::kToken)},
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    const std::string id(key.substr(1, key.size() - 2));
                    const absl::MutexLock lock(&mutex_);
                    Entry& entry = by_id_[id];
                    RETURN_IF_ERROR(ParseStored(value, entry.stored));
                    v1::Token& token = *entry.stored.mutable_token();
                    entry.last_use = entry.stored_use = token.last_use_time().seconds();
                    token.clear_last_use_time();
                    id_by_name_[token.name()] = id;
                    return true;
                  }));
  ASSIGN_OR_RETURN(const auto mark, store_.Get(SecondFactorMark()));
  requires_second_factor_ = mark.has_value();

  absl::StatusOr<std::string> secret = ReadSmallFile(admin_file);
  if (secret.ok()) {
    const absl::ReaderMutexLock lock(&mutex_);
    const auto found = by_id_.find(HashOfSecret(*secret));
    if (found != by_id_.end() && CheckWorksAt(found->second.stored.token(), clock_.Now()).ok()) {
      return secret;
    }
  } else if (!absl::IsNotFound(secret.status())) {
    return secret;
  }
  v1::Token admin;
  admin.set_name(kAdminName);
  // After a restore, programs still hold the earlier one.
  for (int n = 2; Find(admin.name()); ++n) admin.set_name(fmt::format("{}-{}", kAdminName, n));
  admin.set_role(v1::ROLE_ADMINISTRATOR);
  admin.set_is_program(true);
  ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, Create(admin));
  RETURN_IF_ERROR(WritePrivateFile(admin_file, created.secret() + "\n"));
  return created.secret();
}

std::optional<Tokens::Account> Tokens::Find(const std::string& name) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = id_by_name_.find(name);
  if (found == id_by_name_.end()) return std::nullopt;
  return Account{found->second, by_id_.at(found->second).stored};
}

std::vector<v1::Token> Tokens::List(const std::string& after, size_t limit) const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<v1::Token> tokens;
  for (auto it = id_by_name_.upper_bound(after); it != id_by_name_.end() && tokens.size() < limit;
       ++it) {
    const Entry& entry = by_id_.at(it->second);
    SetLastUse(tokens.emplace_back(entry.stored.token()), entry.last_use);
  }
  return tokens;
}

std::vector<v1::Token> Tokens::ExpiringBy(absl::Time time) const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<v1::Token> tokens;
  for (const auto& [id, entry] : by_id_) {
    const v1::Token& token = entry.stored.token();
    if (token.has_expire_time() && FromProto(token.expire_time()) <= time) tokens.push_back(token);
  }
  return tokens;
}

bool Tokens::HasDeviceOf(const std::string& resident) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return std::ranges::any_of(by_id_, [&](const auto& each) {
    const v1::Token& token = each.second.stored.token();
    return token.role() == v1::ROLE_DEVICE && token.resident() == resident;
  });
}

absl::Status Tokens::CheckWorks(const v1::Token& token) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return CheckWorksAt(token, clock_.Now());
}

absl::Status Tokens::CheckWorksAt(const v1::Token& token, absl::Time now) const {
  if (token.has_expire_time() && FromProto(token.expire_time()) <= now) {
    return absl::UnauthenticatedError(fmt::format(
        "the token expired at {} UTC; an administrator can extend it",
        absl::FormatTime("%F %R", FromProto(token.expire_time()), absl::UTCTimeZone())));
  }
  if (token.issuer().empty()) return absl::OkStatus();
  if (token.is_cut_off()) {
    return absl::UnauthenticatedError("an administrator has ended your access to Hearth");
  }
  if (token.issuer() != issuer_ || token.role() == v1::ROLE_UNSPECIFIED) {
    return absl::UnauthenticatedError("your account has been given no role in Hearth");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Token> Tokens::Use(const Entry& entry) const {
  const absl::Time now = clock_.Now();
  RETURN_IF_ERROR(CheckWorksAt(entry.stored.token(), now));
  entry.last_use.store(absl::ToUnixSeconds(now), std::memory_order_relaxed);
  v1::Token token = entry.stored.token();
  if (requires_second_factor_ && !token.has_second_factor() && !token.is_program() &&
      token.role() != v1::ROLE_DEVICE && token.issuer().empty()) {
    token.set_next_step(v1::SIGN_IN_STEP_ENROL);
  }
  return token;
}

absl::StatusOr<v1::Token> Tokens::Authenticate(std::string_view secret) const {
  if (secret.empty()) {
    return absl::UnauthenticatedError("this call needs the header \"authorization: Bearer TOKEN\"");
  }
  const std::string hash = HashOfSecret(secret);
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = by_id_.find(hash);
  if (found == by_id_.end()) return absl::UnauthenticatedError("the token is unknown or revoked");
  absl::StatusOr<v1::Token> token = Use(found->second);
  if (token.ok() && token->has_second_factor()) token->set_next_step(v1::SIGN_IN_STEP_GIVE_CODE);
  return token;
}

absl::StatusOr<v1::Token> Tokens::AuthenticateSession(const std::string& id, uint64_t generation,
                                                      bool has_second_factor) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = by_id_.find(id);
  if (found == by_id_.end() || found->second.stored.generation() != generation) {
    return SessionEnded();
  }
  const v1::Token& token = found->second.stored.token();
  if (token.role() == v1::ROLE_DEVICE) {
    return absl::PermissionDeniedError("this token cannot sign in");
  }
  if (requires_second_factor_ && token.is_program()) {
    return absl::UnauthenticatedError(
        "a second factor is required, so a program's token cannot sign in; use your own");
  }
  if (requires_second_factor_ && !token.issuer().empty() && !has_second_factor) {
    return absl::UnauthenticatedError(
        "a second factor is required, and your provider did not say that it checked one");
  }
  return Use(found->second);
}

absl::Status Tokens::StoreUses() {
  const absl::Time now = clock_.Now();
  const absl::MutexLock edit(&edit_mutex_);
  Batch batch;
  {
    const absl::MutexLock lock(&mutex_);
    for (auto& [id, entry] : by_id_) {
      const int64_t use = entry.last_use;
      if (!IsUseDue(absl::FromUnixSeconds(entry.stored_use), absl::FromUnixSeconds(use), now))
        continue;
      entry.stored_use = use;
      PutToken(id, entry.stored, use, batch);
    }
  }
  return store_.Write(batch, Durability::kUnsynced);
}

absl::Status Tokens::Save(const Account& account, Need need) {
  Batch batch;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    const auto found = by_id_.find(account.id);
    PutToken(account.id, account.stored, found == by_id_.end() ? 0 : found->second.last_use.load(),
             batch);
  }
  const absl::Status written = store_.Write(batch);
  if (need == Need::kStored) RETURN_IF_ERROR(written);
  const absl::MutexLock lock(&mutex_);
  id_by_name_[account.stored.token().name()] = account.id;
  by_id_[account.id].stored = account.stored;
  return absl::OkStatus();
}

absl::StatusOr<v1::CreateTokenResponse> Tokens::Create(v1::Token token) {
  *token.mutable_create_time() = ToProto(clock_.Now());
  token.clear_has_password();
  token.clear_last_use_time();
  token.clear_has_second_factor();
  token.clear_next_step();
  token.clear_issuer();
  token.clear_subject();
  token.clear_is_cut_off();
  RETURN_IF_ERROR(CheckNewToken(token, clock_.Now()));

  const absl::MutexLock edit(&edit_mutex_);
  if (Find(token.name())) {
    return absl::AlreadyExistsError("there is a token named \"" + token.name() + "\" already");
  }
  v1::CreateTokenResponse response;
  response.set_secret(NewSecret("hearth_"));
  Account account{HashOfSecret(response.secret())};
  *account.stored.mutable_token() = *response.mutable_token() = std::move(token);
  RETURN_IF_ERROR(Save(account));
  return response;
}

absl::StatusOr<v1::Token> Tokens::Revoke(const std::string& name) {
  const absl::MutexLock edit(&edit_mutex_);
  std::optional<Account> account = Find(name);
  if (!account) return NoSuchToken(name);
  // Forgotten, they would be let in as new.
  if (!account->stored.token().issuer().empty()) {
    account->stored.mutable_token()->set_is_cut_off(true);
    EndSessions(account->stored);
    RETURN_IF_ERROR(Save(*account));
    return account->stored.token();
  }
  Batch batch;
  batch.Delete(Key(Table::kToken).Add(account->id));
  RETURN_IF_ERROR(store_.Write(batch));
  const absl::MutexLock lock(&mutex_);
  by_id_.erase(account->id);
  id_by_name_.erase(name);
  return account->stored.token();
}

absl::StatusOr<Tokens::Account> Tokens::Edit(const std::string& name, const Change& change) {
  const absl::MutexLock edit(&edit_mutex_);
  std::optional<Account> account = Find(name);
  if (!account) return NoSuchToken(name);
  RETURN_IF_ERROR(change(account->stored));
  RETURN_IF_ERROR(CheckToken(account->stored.token()));
  RETURN_IF_ERROR(Save(*account));
  return *std::move(account);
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
  ASSIGN_OR_RETURN(const Account account, Edit(name, [&](v1::StoredToken& stored) {
                     stored.mutable_token()->set_has_password(!hash.empty());
                     if (hash != stored.password_hash()) EndSessions(stored);
                     stored.set_password_hash(hash);
                     return absl::OkStatus();
                   }));
  return account.stored.token();
}

absl::StatusOr<v1::Token> Tokens::SetTeams(const v1::SetTokenTeamsRequest& request) {
  ASSIGN_OR_RETURN(const Account account, Edit(request.name(), [&](v1::StoredToken& stored) {
                     *stored.mutable_token()->mutable_teams() = request.teams();
                     stored.mutable_token()->set_all_teams(request.all_teams());
                     return CheckTeamsOfToken(stored.token());
                   }));
  return account.stored.token();
}

absl::Status Tokens::TakeCode(const std::string& name, const std::string& code) {
  const absl::MutexLock edit(&edit_mutex_);
  std::optional<Account> account = Find(name);
  if (!account || !account->stored.has_second_factor()) {
    return absl::FailedPreconditionError("no second factor has been set up");
  }
  absl::Status verdict =
      server::TakeCode(*account->stored.mutable_second_factor(), code, clock_.Now());
  if (verdict.ok() || absl::IsPermissionDenied(verdict)) {
    RETURN_IF_ERROR(Save(*account, Need::kTried));
  }
  return verdict;
}

void Tokens::Trust(const std::string& issuer) {
  const absl::MutexLock lock(&mutex_);
  issuer_ = issuer;
}

absl::StatusOr<Tokens::Account> Tokens::Admit(const v1::Token& person, Changes& changes) {
  RETURN_IF_ERROR(CheckToken(person));
  RETURN_IF_ERROR(CheckTeamsOfToken(person));
  const absl::MutexLock edit(&edit_mutex_);
  Account account{IdOfPerson(person)};
  v1::Token before;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    if (const auto known = by_id_.find(account.id); known != by_id_.end()) {
      account.stored = known->second.stored;
      before = account.stored.token();
    } else {
      RETURN_IF_ERROR(CheckWorksAt(person, clock_.Now()));
      std::set<std::string> taken;
      for (const auto& [name, id] : id_by_name_) taken.insert(NameKey(name));
      int number = 1;
      while (taken.contains(NameKey(NameOfPerson(person.name(), number)))) ++number;
      v1::Token& token = *account.stored.mutable_token() = person;
      token.set_name(NameOfPerson(person.name(), number));
      *token.mutable_create_time() = ToProto(clock_.Now());
    }
  }
  if (person.role() == v1::ROLE_UNSPECIFIED) EndSessions(account.stored);
  v1::Token& token = *account.stored.mutable_token();
  token.set_role(person.role());
  token.set_all_teams(person.all_teams());
  *token.mutable_teams() = person.teams();
  RETURN_IF_ERROR(Save(account, Need::kTried));
  changes = ChangesBetween(before, token);
  return account;
}

absl::Status Tokens::RequireSecondFactor(bool required) {
  const absl::MutexLock edit(&edit_mutex_);
  if (required == requires_second_factor_) return absl::OkStatus();
  Batch batch;
  if (required) {
    std::vector<v1::Token> working = List();
    std::erase_if(working, [&](const v1::Token& token) { return !CheckWorks(token).ok(); });
    RETURN_IF_ERROR(CheckReadyForSecondFactors(working));
    batch.Put(SecondFactorMark(), "");
  } else {
    batch.Delete(SecondFactorMark());
  }
  RETURN_IF_ERROR(store_.Write(batch));
  requires_second_factor_ = required;
  return absl::OkStatus();
}

}  // namespace hearth::server
