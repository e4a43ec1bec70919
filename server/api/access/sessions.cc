#include "server/api/access/sessions.h"

#include <algorithm>
#include <vector>

#include "base/status_macros.h"
#include "server/records/secrets.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr std::string_view kSessionPrefix = "session_";
// A long shift.
constexpr absl::Duration kSessionLength = absl::Hours(12);
constexpr size_t kMostSessionsOfToken = 100;
constexpr int kMostAttempts = 10;
constexpr absl::Duration kAttemptsCountFor = absl::Minutes(15);

// One that began while the clock was far ahead has no more time left than any other.
bool IsOver(absl::Time end, absl::Time now) { return now >= end || end - now > 2 * kSessionLength; }

}  // namespace

// An unknown name is treated as a known one is, so that neither the answer nor its time tells.
absl::Status Sessions::CheckPassword(const std::string& name, const std::string& password) {
  RETURN_IF_ERROR(CheckLine("the name", name));
  RETURN_IF_ERROR(CheckLine("the password", password));
  const absl::Time now = clock_.Now();
  {
    const absl::MutexLock lock(&mutex_);
    std::erase_if(attempts_, [&](const auto& entry) {
      return absl::AbsDuration(now - entry.second.first) >= kAttemptsCountFor;
    });
    Attempts& attempts = attempts_.try_emplace(name, Attempts{now}).first->second;
    if (attempts.count == kMostAttempts) {
      return absl::ResourceExhaustedError("too many wrong passwords; try again in 15 minutes");
    }
    ++attempts.count;
  }
  const std::optional<Tokens::Account> account = tokens_.Find(name);
  const absl::StatusOr<bool> matches =
      MatchesPassword(account ? account->stored.password_hash() : "", password);
  if (matches.ok() && !*matches) {
    return absl::UnauthenticatedError("the name or the password is wrong");
  }
  // An attempt that was turned away untried does not count.
  const absl::MutexLock lock(&mutex_);
  const auto attempts = attempts_.find(name);
  if (attempts != attempts_.end() && (matches.ok() || --attempts->second.count <= 0)) {
    attempts_.erase(attempts);
  }
  return matches.status();
}

absl::StatusOr<std::string> Sessions::Begin(const std::string& name) {
  std::optional<Tokens::Account> account = tokens_.Find(name);
  if (!account || account->stored.token().role() == v1::ROLE_DEVICE) {
    return absl::PermissionDeniedError("this token cannot sign in");
  }
  const absl::Time now = clock_.Now();
  std::string secret = NewSecret(kSessionPrefix);
  const absl::MutexLock lock(&mutex_);
  std::erase_if(by_hash_, [&](const auto& entry) { return IsOver(entry.second.end, now); });
  std::vector<std::pair<absl::Time, std::string>> own;
  for (const auto& [hash, session] : by_hash_) {
    if (session.account.secret_hash == account->secret_hash) own.emplace_back(session.end, hash);
  }
  if (own.size() >= kMostSessionsOfToken) by_hash_.erase(std::ranges::min(own).second);
  by_hash_[HashOfSecret(secret)] = {*std::move(account), now + kSessionLength};
  return secret;
}

void Sessions::End(std::string_view secret) {
  const absl::MutexLock lock(&mutex_);
  by_hash_.erase(HashOfSecret(secret));
}

absl::StatusOr<v1::Token> Sessions::Authenticate(std::string_view secret) const {
  if (!secret.starts_with(kSessionPrefix)) return tokens_.Authenticate(secret);
  const std::string hash = HashOfSecret(secret);
  const absl::MutexLock lock(&mutex_);
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) {
    const auto& [then, end] = found->second;
    const auto account = tokens_.Find(then.stored.token().name());
    if (!IsOver(end, clock_.Now()) && account && account->secret_hash == then.secret_hash &&
        account->stored.password_hash() == then.stored.password_hash()) {
      return account->stored.token();
    }
  }
  return absl::UnauthenticatedError("the session has ended; sign in again");
}

}  // namespace hearth::server
