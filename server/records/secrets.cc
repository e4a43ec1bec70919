#include "server/records/secrets.h"

#include <sodium.h>

#include <array>
#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/synchronization/mutex.h"

namespace hearth::server {
namespace {

// A flood of attempts is refused instead of piling up threads.
template <typename Work>
auto OneAtATime(Work work) -> decltype(work()) {
  constexpr int kMostWaiting = 32;
  static std::atomic<int> waiting = 0;
  static absl::Mutex mutex(absl::kConstInit);
  const absl::Cleanup leave = [] { --waiting; };
  if (++waiting > kMostWaiting) {
    return absl::ResourceExhaustedError("many people are signing in; try again in a moment");
  }
  const absl::MutexLock lock(&mutex);
  return work();
}

}  // namespace

std::string NewSecret(std::string_view prefix) {
  std::array<char, 32> random{};
  randombytes_buf(random.data(), random.size());
  return std::string(prefix) + absl::WebSafeBase64Escape({random.data(), random.size()});
}

std::string HashOfSecret(std::string_view secret) {
  std::array<char, crypto_generichash_BYTES> hash{};
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), hash.size(),
                     reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), nullptr,
                     0);
  return absl::BytesToHexString({hash.data(), hash.size()});
}

absl::StatusOr<std::string> HashOfPassword(const std::string& password) {
  return OneAtATime([&]() -> absl::StatusOr<std::string> {
    std::array<char, crypto_pwhash_STRBYTES> hash{};
    if (crypto_pwhash_str(hash.data(), password.data(), password.size(),
                          crypto_pwhash_OPSLIMIT_INTERACTIVE,
                          crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
      return absl::ResourceExhaustedError("there is too little memory to hash a password");
    }
    return hash.data();
  });
}

absl::StatusOr<bool> MatchesPassword(const std::string& hash, const std::string& password) {
  if (hash.empty()) {
    const absl::Status status = HashOfPassword(password).status();
    return status.ok() ? absl::StatusOr<bool>(false) : status;
  }
  return OneAtATime([&]() -> absl::StatusOr<bool> {
    return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
  });
}

}  // namespace hearth::server
