#include "server/access/tokens.h"

#include <sodium.h>

#include <array>

#include "absl/strings/escaping.h"
#include "proto/private_file.h"
#include "proto/status_macros.h"
#include "proto/times.h"
#include "server/api/text.h"

namespace hearth::server {
namespace {

constexpr char kAdminName[] = "admin";

// Secrets are 256 random bits, so a fast hash is enough.
std::string HashOf(std::string_view secret) {
  std::array<char, crypto_generichash_BYTES> hash{};
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), hash.size(),
                     reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), nullptr,
                     0);
  return absl::BytesToHexString({hash.data(), hash.size()});
}

std::string NewSecret() {
  std::array<char, 32> random{};
  randombytes_buf(random.data(), random.size());
  return "hearth_" + absl::WebSafeBase64Escape({random.data(), random.size()});
}

}  // namespace

absl::StatusOr<std::string> Tokens::Load(const std::filesystem::path& admin_file) {
  if (sodium_init() < 0) return absl::InternalError("libsodium cannot start");
  RETURN_IF_ERROR(
      store_.Scan({Key(Table::kToken)},
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    const std::string hash(key.substr(1, key.size() - 2));
                    RETURN_IF_ERROR(ParseStored(value, by_hash_[hash]));
                    hash_by_name_[by_hash_[hash].name()] = hash;
                    return true;
                  }));

  absl::StatusOr<std::string> secret = ReadSmallFile(admin_file);
  if (secret.ok() ? Authenticate(*secret).ok() : !absl::IsNotFound(secret.status())) return secret;
  if (hash_by_name_.contains(kAdminName)) RETURN_IF_ERROR(Revoke(kAdminName).status());
  v1::Token admin;
  admin.set_name(kAdminName);
  admin.set_role(v1::ROLE_ADMINISTRATOR);
  ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, Create(admin));
  RETURN_IF_ERROR(WritePrivateFile(admin_file, created.secret() + "\n"));
  return created.secret();
}

absl::StatusOr<v1::Token> Tokens::Authenticate(std::string_view secret) const {
  if (secret.empty()) {
    return absl::UnauthenticatedError("this call needs the header \"authorization: Bearer TOKEN\"");
  }
  const std::string hash = HashOf(secret);
  const std::shared_lock lock(mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return absl::UnauthenticatedError("the token is unknown or revoked");
  return found->second;
}

absl::StatusOr<v1::CreateTokenResponse> Tokens::Create(v1::Token token) {
  RETURN_IF_ERROR(CheckName("the token's name", token.name()));
  if (token.name().empty()) return absl::InvalidArgumentError("a token needs a name");
  if (token.role() == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(token.role())) {
    return absl::InvalidArgumentError("a token needs a role");
  }
  if ((token.role() == v1::ROLE_DEVICE) == token.resident().empty()) {
    return absl::InvalidArgumentError("a device's token names a resident, and no other does");
  }
  *token.mutable_create_time() = ToProto(clock_.Now());

  const std::lock_guard edit(edit_mutex_);
  if (hash_by_name_.contains(token.name())) {
    return absl::AlreadyExistsError("there is a token named \"" + token.name() + "\" already");
  }
  v1::CreateTokenResponse response;
  response.set_secret(NewSecret());
  *response.mutable_token() = token;
  const std::string hash = HashOf(response.secret());
  Batch batch;
  batch.Put(Key(Table::kToken).Add(hash), token);
  RETURN_IF_ERROR(store_.Write(batch));
  const std::lock_guard lock(mutex_);
  hash_by_name_[token.name()] = hash;
  by_hash_[hash] = std::move(token);
  return response;
}

absl::StatusOr<v1::Token> Tokens::Revoke(const std::string& name) {
  const std::lock_guard edit(edit_mutex_);
  const auto found = hash_by_name_.find(name);
  if (found == hash_by_name_.end())
    return absl::NotFoundError("no token is named \"" + name + "\"");
  Batch batch;
  batch.Delete(Key(Table::kToken).Add(found->second));
  RETURN_IF_ERROR(store_.Write(batch));
  const std::lock_guard lock(mutex_);
  v1::Token token = std::move(by_hash_.extract(found->second).mapped());
  hash_by_name_.erase(found);
  return token;
}

std::vector<v1::Token> Tokens::List(const std::string& after, size_t limit) const {
  const std::shared_lock lock(mutex_);
  std::vector<v1::Token> tokens;
  for (auto it = hash_by_name_.upper_bound(after);
       it != hash_by_name_.end() && tokens.size() < limit; ++it) {
    tokens.push_back(by_hash_.at(it->second));
  }
  return tokens;
}

}  // namespace hearth::server
