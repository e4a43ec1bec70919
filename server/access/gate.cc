#include "server/access/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "hearth/v1/event.pb.h"
#include "proto/enums.h"
#include "server/access/mentions.h"
#include "server/access/permissions.h"
#include "server/alerts/alert_service.h"
#include "server/api/scope.h"

namespace hearth::server {

// Stands between a handler and its caller.
class Gate::CheckedCall : public Exchange {
 public:
  CheckedCall(Gate& gate, const google::protobuf::MethodDescriptor& method, std::string_view token,
              const Caller& caller, Exchange& inner)
      : gate_(gate),
        method_(method),
        action_(ActionOf(method)),
        token_(token),
        caller_(caller),
        inner_(inner),
        visit_{.caller = caller.name(), .method = method.name()} {}

  absl::Status Run(const Handler& handler) {
    absl::Status status;
    if (MayTake(caller_.role(), action_)) {
      status = handler(caller_, *this);
      if (absl::Status revoked = CheckStream(); !revoked.ok()) status = revoked;
    } else {
      was_refused_ = true;
      status = absl::PermissionDeniedError(fmt::format(
          "a {} may not call {}", EnumWord(v1::Role_descriptor(), caller_.role()), method_.name()));
    }
    visit_.outcome = status.code();
    if (caller_.role() == v1::ROLE_DEVICE) {
      // Its token is often named after the home, and erasure must be able to find that name.
      visit_ = {"a device", visit_.method, {caller_.resident()}, caller_.name(), visit_.outcome};
    }
    if (was_refused_) {
      gate_.audit_.RecordOnce(visit_);
    } else if (entry_ && !status.ok()) {
      gate_.audit_.Record(visit_, entry_);
    }
    return status;
  }

  absl::StatusOr<bool> Read(google::protobuf::Message& request) override {
    ASSIGN_OR_RETURN(const bool more, inner_.Read(request));
    RETURN_IF_ERROR(CheckStream());
    if (!more) return false;
    if (method_.client_streaming()) RETURN_IF_ERROR(gate_.quotas_.Spend(caller_));
    // A batch is too large to search, so ingest checks each of its residents itself.
    if (action_ == Action::kIngest) {
      NoteBatch(request);
      return true;
    }
    if (absl::Status refusal = CheckMentions(request); !refusal.ok()) {
      was_refused_ = true;
      return refusal;
    }
    // Before the change, so that its write takes the entry to the disk with it.
    if (action_ != Action::kView) entry_ = gate_.audit_.Record(visit_);
    return true;
  }

  bool Write(const google::protobuf::Message& response) override {
    if (!CheckStream().ok()) return false;
    if (action_ != Action::kIngest) NoteAnswer(response);
    return inner_.Write(response);
  }

  bool IsCancelled() const override { return !CheckStream().ok() || inner_.IsCancelled(); }

 private:
  // A stream ends once its token is revoked or its session is over.
  absl::Status CheckStream() const {
    return method_.server_streaming() ? gate_.Authenticate(token_).status() : absl::OkStatus();
  }

  // What lies outside the caseload gets the same answer as what does not exist.
  absl::Status CheckMentions(const google::protobuf::Message& request) {
    Mentions mentions = MentionsIn(request);
    visit_.residents = std::move(mentions.residents);
    visit_.subject = (mentions.alert + mentions.token).substr(0, 200);
    const Residents& residents = gate_.backend_.residents;
    if (!mentions.alert.empty()) {
      ASSIGN_OR_RETURN(const v1::Alert alert, gate_.backend_.alerts.Get(mentions.alert));
      if (!alert.resident().empty()) visit_.residents.push_back(alert.resident());
      if (!Concerns(caller_, residents, alert)) return UnknownAlert(mentions.alert);
    }
    if (method_.input_type() == v1::CreateResidentRequest::descriptor()) visit_.residents.clear();
    if (SeesEveryone(caller_)) return absl::OkStatus();
    for (const std::string& id : visit_.residents) {
      RETURN_IF_ERROR(residents.FindFor(caller_, id).status());
    }
    return absl::OkStatus();
  }

  void NoteBatch(const google::protobuf::Message& request) {
    if (caller_.role() == v1::ROLE_DEVICE) return;
    const auto& batch = method_.client_streaming()
                            ? static_cast<const v1::StreamEventsRequest&>(request).batch()
                            : static_cast<const v1::IngestEventsRequest&>(request);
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
    gate_.audit_.RecordOnce(visit_);
  }

  void NoteAnswer(const google::protobuf::Message& response) {
    AuditTrail::Visit shown = visit_;
    if (shown.residents.empty()) shown.residents = MentionsIn(response).residents;
    if (!entry_) {
      gate_.audit_.RecordOnce(std::move(shown));
    } else if (shown.residents != visit_.residents) {
      gate_.audit_.Record(shown, entry_);
    }
  }

  Gate& gate_;
  const google::protobuf::MethodDescriptor& method_;
  const Action action_;
  const std::string_view token_;
  const Caller& caller_;
  Exchange& inner_;
  AuditTrail::Visit visit_;
  std::optional<uint64_t> entry_;  // Of a change.
  bool was_refused_ = false;
};

absl::Status Gate::Admit(const google::protobuf::MethodDescriptor& method, std::string_view token,
                         Exchange& exchange, const Handler& handler) {
  ASSIGN_OR_RETURN(const Caller caller, Authenticate(token));
  RETURN_IF_ERROR(quotas_.Spend(caller));
  RETURN_IF_ERROR(quotas_.Enter(caller));
  const absl::Cleanup leave = [&] { quotas_.Leave(caller); };
  return CheckedCall(*this, method, token, caller, exchange).Run(handler);
}

}  // namespace hearth::server
