// Who is signed in. A session's secret stands in for its token's, for 12 hours at most, and until
// it has gone unused for two. Its hash is stored, so it outlasts a restart. Thread-safe.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "hearth/v1/sign_in.pb.h"
#include "server/records/tokens.h"

namespace hearth::server {

class Sessions {
 public:
  Sessions(const Clock& clock, Store& store, const Tokens& tokens)
      : clock_(clock), store_(store), tokens_(tokens) {}
  absl::Status Load();

  // The caller has made sure who is asking, against `account`. If that has changed since, it fails.
  absl::StatusOr<v1::Session> Begin(const Tokens::Account& account, bool has_second_factor);
  void End(std::string_view secret);

  static bool IsSessionSecret(std::string_view secret);
  // Takes the secret of a session or of a token.
  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;

  // For a secret that works once, and not at all after `end`. False if it has been used.
  bool UseUp(std::string_view secret, absl::Time end);

  // Deletes what is over, and stores when the rest were last used. Call it every minute or so.
  absl::Status Tidy();

 private:
  struct Entry {
    v1::StoredSession stored;
    absl::Time last_use;
  };
  void Add(const std::string& hash, v1::StoredSession session, Batch& batch)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  Store& store_;
  const Tokens& tokens_;
  // Held from a change until it is written, so that no session that has ended is put back.
  absl::Mutex edit_mutex_;
  mutable absl::Mutex mutex_;
  mutable std::map<std::string, Entry> by_hash_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
