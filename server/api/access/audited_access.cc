#include "server/api/access/audited_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "absl/strings/str_join.h"
#include "base/enums.h"
#include "hearth/v1/event.pb.h"
#include "server/api/calls/declarations.h"
#include "server/records/alert_scope.h"
#include "server/records/scope.h"

namespace hearth::server {

namespace {

AuditTrail::Visit VisitBy(const Caller& caller, const google::protobuf::MethodDescriptor& method) {
  // A device's token is often named after the home, and erasure must be able to find that name.
  // The same goes for a relative's.
  if (!caller.resident().empty()) {
    return {caller.role() == v1::ROLE_DEVICE ? "a device" : "a relative",
            method.name(),
            {caller.resident()},
            caller.name()};
  }
  return {caller.name(), method.name()};
}

// A call is admitted before its request is read, and a caller can hold that back for any time.
constexpr std::chrono::seconds kAdmissionLasts(1);

absl::Status CheckNothingIsOwed(const Caller& caller,
                                const google::protobuf::MethodDescriptor& method) {
  if (caller.next_step() == v1::SIGN_IN_STEP_UNSPECIFIED ||
      PermissionFor(method) == v1::PERMISSION_SIGN_IN) {
    return absl::OkStatus();
  }
  return absl::UnauthenticatedError(
      caller.next_step() == v1::SIGN_IN_STEP_ENROL
          ? "a second factor is required; set one up in the dashboard, or with `hearth "
            "second-factor enrol`"
          : "this token needs its second factor; start a session with `hearth second-factor "
            "sign-in`");
}

const v1::IngestEventsRequest* BatchIn(const google::protobuf::Message& request) {
  const auto* streamed = dynamic_cast<const v1::StreamEventsRequest*>(&request);
  return streamed ? &streamed->batch() : dynamic_cast<const v1::IngestEventsRequest*>(&request);
}

}  // namespace

// Holds one of the caller's open calls, which Admit has counted.
class AuditedAccess::AuditedPermit : public Permit {
 public:
  AuditedPermit(AuditedAccess& access, const google::protobuf::MethodDescriptor& method,
                std::string_view token, Caller caller)
      : access_(access),
        method_(method),
        only_reads_(OnlyReads(method)),
        token_(token),
        caller_(std::move(caller)),
        visit_(VisitBy(caller_, method)) {}
  AuditedPermit(const AuditedPermit&) = delete;
  ~AuditedPermit() override { access_.quotas_.Leave(caller_); }

  const Caller& caller() const override { return caller_; }

  absl::Status Check() const override {
    return method_.server_streaming() ? CheckAgain() : absl::OkStatus();
  }

  absl::Status Receive(const google::protobuf::Message& request) override {
    if (method_.server_streaming() ||
        std::chrono::steady_clock::now() - admitted_ > kAdmissionLasts) {
      RETURN_IF_ERROR(CheckAgain());
    }
    if (method_.client_streaming()) RETURN_IF_ERROR(access_.quotas_.Spend(caller_));
    // A batch is too large to search, so ingest checks each of its residents itself.
    if (const v1::IngestEventsRequest* batch = BatchIn(request)) {
      NoteBatch(*batch);
      return absl::OkStatus();
    }
    absl::Status status = CheckMentions(request);
    was_refused_ = !status.ok();
    // Before the change, so that its write takes the entry to the disk with it.
    if (status.ok() && !only_reads_) entry_ = access_.audit_.Record(visit_);
    return status;
  }

  void NoteChanges(const Changes& changes) override { visit_.changes = changes; }

  void NoteAnswer(const google::protobuf::Message& response) override {
    AuditTrail::Visit shown = visit_;
    if (shown.residents.empty()) shown.residents = MentionsIn(response).residents;
    if (!entry_) {
      access_.audit_.RecordOnce(std::move(shown));
    } else if (shown.residents != visit_.residents || !shown.changes.empty()) {
      access_.audit_.Record(shown, entry_);
      // Erasure finds the changes by their residents.
      if (!shown.changes.empty()) visit_ = std::move(shown);
    }
  }

  void NoteEnd(const absl::Status& outcome) override {
    visit_.outcome = outcome.code();
    if (was_refused_) {
      access_.audit_.RecordOnce(visit_);
    } else if (entry_ && !outcome.ok()) {
      access_.audit_.Record(visit_, entry_);
    }
  }

 private:
  absl::Status CheckAgain() const {
    ASSIGN_OR_RETURN(const Caller now, access_.Authenticate(token_));
    RETURN_IF_ERROR(CheckNothingIsOwed(now, method_));
    if (now.role() == caller_.role() && now.all_teams() == caller_.all_teams() &&
        std::ranges::equal(now.teams(), caller_.teams())) {
      return absl::OkStatus();
    }
    return absl::UnavailableError("your teams have changed; call again");
  }

  // What lies outside the caseload gets the same answer as what does not exist.
  absl::Status CheckMentions(const google::protobuf::Message& request) {
    Mentions mentions = MentionsIn(request);
    // Whoever is bound to one home need not name it.
    if (!caller_.resident().empty() && mentions.residents.empty() && mentions.alerts.empty()) {
      return absl::OkStatus();
    }
    visit_.residents = std::move(mentions.residents);
    visit_.subject =
        (absl::StrJoin(mentions.alerts, " ") + absl::StrJoin(mentions.tokens, " ")).substr(0, 200);
    const Residents& residents = access_.residents_;
    for (const std::string& id : mentions.alerts) {
      ASSIGN_OR_RETURN(const v1::Alert alert, access_.alerts_.Get(id));
      if (!alert.resident().empty()) visit_.residents.push_back(alert.resident());
      if (!Concerns(caller_, residents, alert)) return UnknownAlert(id);
    }
    if (SeesEveryone(caller_)) return absl::OkStatus();
    for (const std::string& id : visit_.residents) {
      RETURN_IF_ERROR(residents.FindFor(caller_, id).status());
    }
    return absl::OkStatus();
  }

  void NoteBatch(const v1::IngestEventsRequest& batch) {
    if (caller_.role() == v1::ROLE_DEVICE) return;
    // A gateway's live events would add an entry for every home in every ten minutes.
    std::vector<std::string>& ids = visit_.residents = {};
    if (batch.history()) {
      ids.push_back(batch.resident());
      const auto note = [&](const auto& part) {
        if (!part.resident().empty() && part.resident() != ids.back())
          ids.push_back(part.resident());
      };
      std::ranges::for_each(batch.events(), note);
      std::ranges::for_each(batch.packed(), note);
    }
    access_.audit_.RecordOnce(visit_);
  }

  AuditedAccess& access_;
  const google::protobuf::MethodDescriptor& method_;
  const bool only_reads_;
  const std::string token_;
  const Caller caller_;
  const std::chrono::steady_clock::time_point admitted_ = std::chrono::steady_clock::now();
  AuditTrail::Visit visit_;
  std::optional<uint64_t> entry_;  // Of a change.
  bool was_refused_ = false;
};

absl::StatusOr<std::unique_ptr<Permit>> AuditedAccess::Admit(
    const google::protobuf::MethodDescriptor& method, std::string_view token) {
  ASSIGN_OR_RETURN(Caller caller, Authenticate(token));
  RETURN_IF_ERROR(quotas_.Spend(caller));
  absl::Status allowed = Holds(caller.role(), PermissionFor(method))
                             ? CheckNothingIsOwed(caller, method)
                             : absl::PermissionDeniedError(fmt::format(
                                   "a {} may not call {}",
                                   EnumWord(v1::Role_descriptor(), caller.role()), method.name()));
  if (!allowed.ok()) {
    AuditTrail::Visit refused = VisitBy(caller, method);
    refused.outcome = allowed.code();
    audit_.RecordOnce(std::move(refused));
    return allowed;
  }
  if (caller.role() == v1::ROLE_RELATIVE &&
      caller.is_invitation() != (PermissionFor(method) == v1::PERMISSION_JOIN)) {
    return absl::PermissionDeniedError(caller.is_invitation()
                                           ? "accept the invitation first"
                                           : "this is a key, and not an invitation");
  }
  RETURN_IF_ERROR(quotas_.Enter(caller));
  return std::make_unique<AuditedPermit>(*this, method, token, std::move(caller));
}

}  // namespace hearth::server
