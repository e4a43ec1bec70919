#include "server/api/sign_in/sign_ins.h"

#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/secrets.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr int kMostAttempts = 10;
constexpr absl::Duration kAttemptsCountFor = absl::Minutes(15);

constexpr char kByPassword[] = "password";
constexpr char kByToken[] = "token";
constexpr char kByOpenId[] = "openid";

const char* OutcomeOfSignIn(absl::StatusCode code) {
  return code == absl::StatusCode::kOk            ? "ok"
         : code == absl::StatusCode::kUnavailable ? "failed"
                                                  : "refused";
}

}  // namespace

SignIns::SignIns(const Clock& clock, Tokens& tokens, Sessions& sessions, const Directory& directory,
                 AuditTrail& audit, prometheus::Registry& metrics)
    : clock_(clock),
      tokens_(tokens),
      sessions_(sessions),
      directory_(directory),
      audit_(audit),
      counts_(Counters(metrics, "hearth_sign_ins_total",
                       "Sign-ins. One has failed if the OpenID provider could not be used.")) {
  for (const char* way : {kByPassword, kByToken, kByOpenId}) {
    for (const char* outcome : {"ok", "refused"}) counts_.Add({{"way", way}, {"outcome", outcome}});
  }
  counts_.Add({{"way", kByOpenId}, {"outcome", "failed"}});
}

// An unknown name is treated as a known one is, so that neither the answer nor its time tells.
absl::StatusOr<Tokens::Account> SignIns::CheckPassword(const std::string& name,
                                                       const std::string& password) {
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
  Tokens::Account account = tokens_.Find(name).value_or(Tokens::Account());
  const absl::StatusOr<bool> matches = MatchesPassword(account.stored.password_hash(), password);
  if (matches.ok() && !*matches) {
    return absl::UnauthenticatedError("the name or the password is wrong");
  }
  // An attempt that was turned away untried does not count.
  const absl::MutexLock lock(&mutex_);
  const auto attempts = attempts_.find(name);
  if (attempts != attempts_.end() && (matches.ok() || --attempts->second.count <= 0)) {
    attempts_.erase(attempts);
  }
  RETURN_IF_ERROR(matches.status());
  return account;
}

absl::Status SignIns::ConfirmPassword(const v1::Token& caller, const std::string& password) {
  if (!caller.has_password()) return absl::OkStatus();
  absl::Status status = CheckPassword(caller.name(), password).status();
  if (!absl::IsUnauthenticated(status)) return status;
  return absl::PermissionDeniedError("the current password is wrong");
}

absl::StatusOr<v1::Session> SignIns::Note(const char* way, const std::string& name,
                                          absl::StatusOr<v1::Session> outcome,
                                          const Changes& changes) {
  const absl::StatusCode code = outcome.status().code();
  counts_.Add({{"way", way}, {"outcome", OutcomeOfSignIn(code)}}).Increment();
  // Someone who is being turned away untried could fill the disk.
  if (!name.empty() && code != absl::StatusCode::kResourceExhausted) {
    audit_.Record({.caller = name, .method = "SignIn", .outcome = code, .changes = changes});
  }
  return outcome;
}

absl::StatusOr<v1::Session> SignIns::WithCode(const char* way, const Tokens::Account& account,
                                              const std::string& code) {
  const v1::Token& token = account.stored.token();
  absl::Status status = tokens_.CheckWorks(token);
  if (status.ok() && token.has_second_factor()) {
    if (code.empty()) return absl::FailedPreconditionError("give your authenticator app's code");
    status = tokens_.TakeCode(token.name(), code);
  }
  if (!status.ok()) return Note(way, token.name(), status);
  return Note(way, token.name(), sessions_.Begin(account, token.has_second_factor()));
}

absl::StatusOr<v1::Session> SignIns::WithPassword(const std::string& name,
                                                  const std::string& password,
                                                  const std::string& code) {
  const absl::StatusOr<Tokens::Account> account = CheckPassword(name, password);
  if (account.ok()) return WithCode(kByPassword, *account, code);
  // An unknown name may be a password that was typed in the wrong box.
  return Note(kByPassword, tokens_.Find(name) ? name : "", account.status());
}

absl::StatusOr<v1::Session> SignIns::WithToken(const absl::StatusOr<v1::Token>& holder,
                                               const std::string& code) {
  if (!holder.ok()) return Note(kByToken, "", holder.status());
  const std::optional<Tokens::Account> account = tokens_.Find(holder->name());
  // It may have been revoked this moment, and its name given to another.
  if (!account ||
      FromProto(account->stored.token().create_time()) != FromProto(holder->create_time())) {
    return SessionEnded();
  }
  return WithCode(kByToken, *account, code);
}

absl::StatusOr<v1::Session> SignIns::WithOpenId(absl::StatusOr<Vouched> vouched) {
  if (!vouched.ok()) return Note(kByOpenId, "", vouched.status());
  v1::Token everyone;
  everyone.set_all_teams(true);
  for (std::string& team : *vouched->person.mutable_teams()) {
    ASSIGN_OR_RETURN(team, directory_.SpellTeam(everyone, team));
  }
  Changes changes;
  const absl::StatusOr<Tokens::Account> account = tokens_.Admit(vouched->person, changes);
  if (!account.ok()) return Note(kByOpenId, "", account.status());
  return Note(kByOpenId, account->stored.token().name(),
              sessions_.Begin(*account, vouched->has_second_factor), changes);
}

void SignIns::SignOut(const std::string& session) {
  if (!Sessions::IsSessionSecret(session)) return;
  if (const absl::StatusOr<v1::Token> caller = sessions_.Authenticate(session); caller.ok()) {
    audit_.Record({.caller = caller->name(), .method = "SignOut"});
  }
  sessions_.End(session);
}

}  // namespace hearth::server
