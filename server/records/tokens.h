// Everyone who may call the API: the holders of tokens, and the people whom an OpenID provider
// vouches for. Secrets and passwords are kept as hashes. Thread-safe.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/clock.h"
#include "hearth/v1/access.pb.h"
#include "server/records/changes.h"
#include "server/storage/store.h"

namespace hearth::server {

// Time to reach a home and change its hub's token.
inline constexpr absl::Duration kNoticeOfExpiry = absl::Hours(14 * 24);

// Whether to store a last use now. A call never writes one itself.
inline bool IsUseDue(absl::Time stored, absl::Time last, absl::Time now) {
  return last != stored && absl::AbsDuration(now - stored) >= absl::Minutes(10);
}

inline void EndSessions(v1::StoredToken& stored) { stored.set_generation(stored.generation() + 1); }
inline absl::Status SessionEnded() {
  return absl::UnauthenticatedError("the session has ended; sign in again");
}

class Tokens {
 public:
  Tokens(const Clock& clock, Store& store) : clock_(clock), store_(store) {}

  // Loads the tokens, and returns the secret in `admin_file`. If that file is missing or holds no
  // valid secret, a new administrator's token is made and written there.
  absl::StatusOr<std::string> Load(const std::filesystem::path& admin_file);

  struct Account {
    std::string id;  // No other token has had it.
    v1::StoredToken stored;
  };
  std::optional<Account> Find(const std::string& name) const;
  // Up to `limit` tokens whose names come after `after`, in order.
  std::vector<v1::Token> List(const std::string& after = "", size_t limit = SIZE_MAX) const;
  // Those that have expired by then.
  std::vector<v1::Token> ExpiringBy(absl::Time time) const;
  bool HasDeviceOf(const std::string& resident) const;
  // Fails for one that has expired, or whose holder is cut off or no longer vouched for.
  absl::Status CheckWorks(const v1::Token& token) const;

  // These two count as a use, and say in `next_step` what is owed of a second factor.
  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;
  absl::StatusOr<v1::Token> AuthenticateSession(const std::string& id, uint64_t generation,
                                                bool has_second_factor) const;
  // Call it every minute or so.
  absl::Status StoreUses();

  absl::StatusOr<v1::CreateTokenResponse> Create(v1::Token token);
  absl::StatusOr<v1::Token> Revoke(const std::string& name);
  absl::StatusOr<v1::Token> SetPassword(const std::string& name, const std::string& password);
  absl::StatusOr<v1::Token> SetTeams(const v1::SetTokenTeamsRequest& request);

  // Stores what `change` makes of a token, if that is a valid one. It keeps its name.
  using Change = std::function<absl::Status(v1::StoredToken&)>;
  absl::StatusOr<Account> Edit(const std::string& name, const Change& change);
  // Uses up a code of the token's second factor, or of the one that is being enrolled.
  absl::Status TakeCode(const std::string& name, const std::string& code);

  // The one issuer whose people may be signed in. Empty for none.
  void Trust(const std::string& issuer);
  // Notes the role and teams, if any, that the issuer now gives its subject. Their name is made
  // from the one given the first time, and stays.
  absl::StatusOr<Account> Admit(const v1::Token& person, Changes& changes);

  bool RequiresSecondFactor() const { return requires_second_factor_; }
  absl::Status RequireSecondFactor(bool required);

 private:
  struct Entry {
    v1::StoredToken stored;  // Without its last use, which these two have as Unix seconds, or 0.
    mutable std::atomic<int64_t> last_use = 0;
    int64_t stored_use = 0;
  };
  // On a full disk a coordinator must still get in, so what a sign-in changes is only tried.
  enum class Need { kStored, kTried };

  absl::Status Save(const Account& account, Need need = Need::kStored)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(edit_mutex_);
  absl::Status CheckWorksAt(const v1::Token& token, absl::Time now) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<v1::Token> Use(const Entry& entry) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  Store& store_;
  std::atomic<bool> requires_second_factor_ = false;
  absl::Mutex edit_mutex_;
  mutable absl::Mutex mutex_;
  std::map<std::string, Entry> by_id_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::string> id_by_name_ ABSL_GUARDED_BY(mutex_);
  std::string issuer_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
