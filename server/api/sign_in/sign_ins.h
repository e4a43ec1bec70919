// Every way to a session. Each makes sure who is asking, and leaves a trace in the audit trail and
// the metrics. Thread-safe.
#pragma once

#include <map>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/api/sign_in/id_token.h"
#include "server/engine/metrics/metrics.h"
#include "server/records/audit_trail.h"
#include "server/records/people/directory.h"
#include "server/records/sessions.h"

namespace hearth::server {

class SignIns {
 public:
  SignIns(const Clock& clock, Tokens& tokens, Sessions& sessions, const Directory& directory,
          AuditTrail& audit, prometheus::Registry& metrics);

  // For someone with a second factor, these fail with FAILED_PRECONDITION if `code` is empty.
  // After ten wrong passwords for a name, it is refused for the rest of a quarter of an hour.
  absl::StatusOr<v1::Session> WithPassword(const std::string& name, const std::string& password,
                                           const std::string& code);
  // `holder` is what a token's secret was found to be.
  absl::StatusOr<v1::Session> WithToken(const absl::StatusOr<v1::Token>& holder,
                                        const std::string& code);
  absl::StatusOr<v1::Session> WithOpenId(absl::StatusOr<Vouched> vouched);
  void SignOut(const std::string& session);

  // For a change that a session alone must not be enough for. It passes a caller who has none.
  absl::Status ConfirmPassword(const v1::Token& caller, const std::string& password);

 private:
  struct Attempts {
    absl::Time first;
    int count = 0;
  };

  absl::StatusOr<Tokens::Account> CheckPassword(const std::string& name,
                                                const std::string& password);
  absl::StatusOr<v1::Session> WithCode(const char* way, const Tokens::Account& account,
                                       const std::string& code);
  // `name` is empty if it is not known who tried.
  absl::StatusOr<v1::Session> Note(const char* way, const std::string& name,
                                   absl::StatusOr<v1::Session> outcome,
                                   const Changes& changes = {});

  const Clock& clock_;
  Tokens& tokens_;
  Sessions& sessions_;
  const Directory& directory_;
  AuditTrail& audit_;
  prometheus::Family<prometheus::Counter>& counts_;
  absl::Mutex mutex_;
  std::map<std::string, Attempts> attempts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
