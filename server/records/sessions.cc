#include "server/records/sessions.h"

#include <algorithm>
#include <vector>

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

constexpr std::string_view kSessionPrefix = "session_";
// A long shift.
constexpr absl::Duration kSessionLength = absl::Hours(12);
// An open dashboard is never idle, since it must go on raising alarms. This ends the session of a
// browser that was closed or put to sleep.
constexpr absl::Duration kLongestIdle = absl::Hours(2);
constexpr size_t kMostSessionsOfToken = 100;

Key SessionKey(const std::string& hash) { return Key(Table::kSession).Add(hash); }

// One that began while the clock was far ahead has no more time left than any other.
bool IsOver(const v1::StoredSession& session, absl::Time last_use, absl::Time now) {
  const absl::Time end = FromProto(session.end_time());
  return now >= end || end - now > 2 * kSessionLength || now - last_use >= kLongestIdle;
}

}  // namespace

absl::Status Sessions::Load() {
  return store_.Scan({Key(Table::kSession)},
                     [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                       Entry entry;
                       RETURN_IF_ERROR(ParseStored(value, entry.stored));
                       entry.last_use = FromProto(entry.stored.last_use_time());
                       const absl::MutexLock lock(&mutex_);
                       by_hash_[std::string(key.substr(1, key.size() - 2))] = std::move(entry);
                       return true;
                     });
}

void Sessions::Add(const std::string& hash, v1::StoredSession session, Batch& batch) {
  const absl::Time now = clock_.Now();
  *session.mutable_last_use_time() = ToProto(now);
  batch.Put(SessionKey(hash), session);
  by_hash_[hash] = {std::move(session), now};
}

absl::StatusOr<v1::Session> Sessions::Begin(const Tokens::Account& account,
                                            bool has_second_factor) {
  RETURN_IF_ERROR(
      tokens_.AuthenticateSession(account.id, account.stored.generation(), has_second_factor)
          .status());
  v1::Session session;
  session.set_secret(NewSecret(kSessionPrefix));
  v1::StoredSession stored;
  stored.set_account(account.id);
  stored.set_generation(account.stored.generation());
  stored.set_has_second_factor(has_second_factor);
  *stored.mutable_end_time() = *session.mutable_end_time() = ToProto(clock_.Now() + kSessionLength);

  const absl::MutexLock edit(&edit_mutex_);
  Batch batch;
  {
    const absl::MutexLock lock(&mutex_);
    std::vector<std::pair<absl::Time, std::string>> own;
    for (const auto& [hash, entry] : by_hash_) {
      if (entry.stored.account() == account.id) own.emplace_back(entry.last_use, hash);
    }
    if (own.size() >= kMostSessionsOfToken) {
      const std::string idlest = std::ranges::min(own).second;
      batch.Delete(SessionKey(idlest));
      by_hash_.erase(idlest);
    }
    Add(HashOfSecret(session.secret()), std::move(stored), batch);
  }
  // On a full disk a coordinator must still get in. The session then lasts as long as this server.
  store_.Write(batch).IgnoreError();
  return session;
}

void Sessions::End(std::string_view secret) {
  if (!IsSessionSecret(secret)) return;
  const std::string hash = HashOfSecret(secret);
  const absl::MutexLock edit(&edit_mutex_);
  if (const absl::MutexLock lock(&mutex_); by_hash_.erase(hash) == 0) return;
  Batch batch;
  batch.Delete(SessionKey(hash));
  // The browser forgets the secret in any case, and the stored hash soon counts as idle.
  store_.Write(batch).IgnoreError();
}

bool Sessions::IsSessionSecret(std::string_view secret) {
  return secret.starts_with(kSessionPrefix);
}

absl::StatusOr<v1::Token> Sessions::Authenticate(std::string_view secret) const {
  if (!IsSessionSecret(secret)) return tokens_.Authenticate(secret);
  const std::string hash = HashOfSecret(secret);
  const absl::Time now = clock_.Now();
  const absl::MutexLock lock(&mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return SessionEnded();
  auto& [session, last_use] = found->second;
  if (IsOver(session, last_use, now)) return SessionEnded();
  absl::StatusOr<v1::Token> token = tokens_.AuthenticateSession(
      session.account(), session.generation(), session.has_second_factor());
  if (token.ok()) last_use = now;
  return token;
}

// It is kept as a session of nobody's.
bool Sessions::UseUp(std::string_view secret, absl::Time end) {
  const std::string hash = HashOfSecret(secret);
  v1::StoredSession used;
  *used.mutable_end_time() = ToProto(end);
  const absl::MutexLock edit(&edit_mutex_);
  Batch batch;
  {
    const absl::MutexLock lock(&mutex_);
    if (by_hash_.contains(hash)) return false;
    Add(hash, std::move(used), batch);
  }
  store_.Write(batch).IgnoreError();  // As in Begin.
  return true;
}

absl::Status Sessions::Tidy() {
  const absl::Time now = clock_.Now();
  const absl::MutexLock edit(&edit_mutex_);
  Batch batch;
  {
    const absl::MutexLock lock(&mutex_);
    for (auto it = by_hash_.begin(); it != by_hash_.end();) {
      auto& [session, last_use] = it->second;
      if (IsOver(session, last_use, now)) {
        batch.Delete(SessionKey(it->first));
        it = by_hash_.erase(it);
        continue;
      }
      if (IsUseDue(FromProto(session.last_use_time()), last_use, now)) {
        *session.mutable_last_use_time() = ToProto(last_use);
        batch.Put(SessionKey(it->first), session);
      }
      ++it;
    }
  }
  return store_.Write(batch, Durability::kUnsynced);
}

}  // namespace hearth::server
