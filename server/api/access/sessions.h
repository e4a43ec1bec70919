// Who is signed in to the dashboard. A session's secret stands in for its token's, for 12 hours at
// most. Sessions are kept in memory, so a restart signs everyone out. Thread-safe.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "server/records/tokens.h"

namespace hearth::server {

class Sessions {
 public:
  Sessions(const Clock& clock, const Tokens& tokens) : clock_(clock), tokens_(tokens) {}

  // After ten wrong passwords for a name, it is refused for the rest of a quarter of an hour.
  absl::Status CheckPassword(const std::string& name, const std::string& password);

  // Returns the new session's secret. The caller has made sure who is asking.
  absl::StatusOr<std::string> Begin(const std::string& name);
  void End(std::string_view secret);

  // Takes the secret of a session or of a token.
  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;

 private:
  struct Session {
    Tokens::Account account;  // As it was at the start.
    absl::Time end;
  };
  struct Attempts {
    absl::Time first;
    int count = 0;
  };

  const Clock& clock_;
  const Tokens& tokens_;
  mutable absl::Mutex mutex_;
  std::map<std::string, Session> by_hash_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Attempts> attempts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
