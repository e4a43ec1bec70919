// Secrets and passwords, and the hashes that are kept in their place.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace hearth::server {

// 256 random bits after `prefix`. With so many, a fast hash is enough.
std::string NewSecret(std::string_view prefix);
std::string HashOfSecret(std::string_view secret);

// Argon2id. Each call takes 64 MB and about a tenth of a second, so they run one at a time.
absl::StatusOr<std::string> HashOfPassword(const std::string& password);
// An empty hash matches nothing, and takes as long as any other to say so.
absl::StatusOr<bool> MatchesPassword(const std::string& hash, const std::string& password);

}  // namespace hearth::server
