// The tokens that may call the API, and their passwords, kept as hashes. Thread-safe.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/clock.h"
#include "hearth/v1/access.pb.h"
#include "server/storage/store.h"

namespace hearth::server {

class Tokens {
 public:
  Tokens(const Clock& clock, Store& store) : clock_(clock), store_(store) {}

  // Loads the tokens, and returns the secret in `admin_file`. If that file is missing or holds no
  // valid secret, a new administrator's token is made and written there.
  absl::StatusOr<std::string> Load(const std::filesystem::path& admin_file);

  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;

  // Changes when the token is revoked or gets a new password, which is what ends a session.
  struct Account {
    std::string secret_hash;
    v1::StoredToken stored;
  };
  std::optional<Account> Find(const std::string& name) const;

  absl::StatusOr<v1::CreateTokenResponse> Create(v1::Token token);
  absl::StatusOr<v1::Token> SetPassword(const std::string& name, const std::string& password);
  absl::StatusOr<v1::Token> SetTeams(const v1::SetTokenTeamsRequest& request);
  absl::StatusOr<v1::Token> Revoke(const std::string& name);
  // Up to `limit` tokens whose names come after `after`, in order.
  std::vector<v1::Token> List(const std::string& after = "", size_t limit = SIZE_MAX) const;
  bool HasDeviceOf(const std::string& resident) const;

 private:
  absl::Status Save(Account account);

  const Clock& clock_;
  Store& store_;
  absl::Mutex edit_mutex_;
  mutable absl::Mutex mutex_;
  std::map<std::string, v1::StoredToken> by_hash_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::string> hash_by_name_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
