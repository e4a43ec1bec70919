// The tokens that may call the API, kept as hashes. Thread-safe.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "hearth/v1/access.pb.h"
#include "server/runtime/clock.h"
#include "server/store/store.h"

namespace hearth::server {

class Tokens {
 public:
  Tokens(const Clock& clock, Store& store) : clock_(clock), store_(store) {}

  // Loads the tokens, and returns the secret in `admin_file`. If that file is missing or holds no
  // valid secret, the token "admin" gets a new one, which is written there.
  absl::StatusOr<std::string> Load(const std::filesystem::path& admin_file);

  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;

  absl::StatusOr<v1::CreateTokenResponse> Create(v1::Token token);
  absl::StatusOr<v1::Token> Revoke(const std::string& name);
  // Up to `limit` tokens whose names come after `after`, in order.
  std::vector<v1::Token> List(const std::string& after, size_t limit) const;

 private:
  const Clock& clock_;
  Store& store_;
  std::mutex edit_mutex_;
  mutable std::shared_mutex mutex_;
  std::map<std::string, v1::Token> by_hash_;
  std::map<std::string, std::string> hash_by_name_;
};

}  // namespace hearth::server
