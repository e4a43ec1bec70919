#include "alerting/episodes/casework.h"

#include <algorithm>

#include "alerting/episodes/alarm_kinds.h"
#include "alerting/episodes/steps.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A safety alert concerns today, so it may sleep through one shift at most.
constexpr absl::Duration kLongestSafetySnooze = absl::Hours(12);
constexpr absl::Duration kLongestSnooze = absl::Hours(30 * 24);
// With the longest notes, an alert still fits in one message.
constexpr int kMostEntries = 1000;

std::string LastAuthorOf(const v1::Alert& alert, std::initializer_list<v1::AlertEntryKind> kinds) {
  const auto found = std::find_if(
      alert.history().rbegin(), alert.history().rend(),
      [&](const auto& entry) { return std::ranges::find(kinds, entry.kind()) != kinds.end(); });
  return found == alert.history().rend() ? "" : found->author();
}

// One person's action on one alert.
class Action {
 public:
  Action(const v1::WorkAlertRequest& request, const std::string& author, absl::Time now,
         v1::Alert& alert)
      : request_(request), author_(author), now_(now), alert_(alert) {}

  absl::Status Take() {
    switch (request_.action_case()) {
      case v1::WorkAlertRequest::kAcknowledge:
        return Acknowledge();
      case v1::WorkAlertRequest::kAssign:
        return Assign();
      case v1::WorkAlertRequest::kSnoozeUntil:
        return Snooze();
      case v1::WorkAlertRequest::kClose:
        return Close();
      case v1::WorkAlertRequest::kAcceptAsNormal:
        return Accept();
      default:
        return request_.note().empty() ? absl::InvalidArgumentError("give an action or a note")
                                       : absl::OkStatus();
    }
  }

  void Record(v1::AlertEntryKind kind, const std::string& text) {
    AddEntry(alert_, kind, now_, text).set_author(author_);
  }

 private:
  absl::Status Acknowledge() {
    if (!request_.acknowledge()) return absl::InvalidArgumentError("acknowledge can only be true");
    if (alert_.state() != v1::ALERT_STATE_OPEN) return absl::OkStatus();
    alert_.set_state(v1::ALERT_STATE_ACKNOWLEDGED);
    Record(v1::ALERT_ENTRY_KIND_ACKNOWLEDGED, "");
    return absl::OkStatus();
  }

  absl::Status Assign() {
    if (alert_.assignee() == request_.assign()) return absl::OkStatus();
    if (!alert_.assignee().empty()) {
      RETURN_IF_ERROR(CheckNotUndoing(v1::ALERT_ENTRY_KIND_ASSIGNED, "assigned"));
    }
    alert_.set_assignee(request_.assign());
    Record(v1::ALERT_ENTRY_KIND_ASSIGNED, request_.assign());
    return absl::OkStatus();
  }

  absl::Status Snooze() {
    if (!IsActive(alert_.state())) {
      return absl::FailedPreconditionError("the alert is closed or has ended");
    }
    const bool urgent = IsPressing(alert_);
    const absl::Time until = FromProto(request_.snooze_until());
    if (until <= now_ || until - now_ > (urgent ? kLongestSafetySnooze : kLongestSnooze)) {
      return absl::InvalidArgumentError(
          urgent ? "a safety or urgent alert can be snoozed until a time in the next 12 hours"
                 : "an alert can be snoozed until a time in the next 30 days");
    }
    if (alert_.state() == v1::ALERT_STATE_SNOOZED) {
      RETURN_IF_ERROR(CheckNotUndoing(v1::ALERT_ENTRY_KIND_SNOOZED, "snoozed"));
    }
    alert_.set_state(v1::ALERT_STATE_SNOOZED);
    *alert_.mutable_snoozed_until() = ToProto(until);
    Record(v1::ALERT_ENTRY_KIND_SNOOZED, absl::FormatTime("%FT%TZ", until, absl::UTCTimeZone()));
    return absl::OkStatus();
  }

  absl::Status Close() {
    const v1::AlertOutcome outcome = request_.close();
    if (outcome == v1::ALERT_OUTCOME_UNSPECIFIED || !v1::AlertOutcome_IsValid(outcome)) {
      return absl::InvalidArgumentError("close with an outcome: real, expected or false alarm");
    }
    if (alert_.state() == v1::ALERT_STATE_CLOSED) {
      if (alert_.outcome() == outcome) return absl::OkStatus();
      RETURN_IF_ERROR(CheckNotUndoing(v1::ALERT_ENTRY_KIND_CLOSED, "closed"));
    }
    MarkClosed(outcome);
    Record(v1::ALERT_ENTRY_KIND_CLOSED, outcome == v1::ALERT_OUTCOME_REAL       ? "real"
                                        : outcome == v1::ALERT_OUTCOME_EXPECTED ? "expected"
                                                                                : "false alarm");
    if (IsAlarmKind(alert_.kind()) && !alert_.has_ended_at()) {
      // Whoever was asked to act hears that it is over, and the next press is a new alert.
      *alert_.mutable_ended_at() = ToProto(now_);
      AddEntry(alert_, v1::ALERT_ENTRY_KIND_ENDED, now_,
               outcome == v1::ALERT_OUTCOME_FALSE_ALARM ? "A person closed it as a false alarm."
                                                        : "A person has dealt with it.");
    }
    return absl::OkStatus();
  }

  absl::Status Accept() {
    if (!request_.accept_as_normal() || alert_.category() != v1::ALERT_CATEGORY_BEHAVIOUR) {
      return absl::InvalidArgumentError("only a behaviour alert can be accepted as the new normal");
    }
    if (alert_.has_ended_at()) return absl::FailedPreconditionError("the episode has ended");
    // Whoever accepts a change agrees that there was one.
    MarkClosed(alert_.outcome() == v1::ALERT_OUTCOME_UNSPECIFIED ? v1::ALERT_OUTCOME_REAL
                                                                 : alert_.outcome());
    *alert_.mutable_ended_at() = ToProto(now_);
    Record(v1::ALERT_ENTRY_KIND_ACCEPTED, "Accepted as the new normal.");
    return absl::OkStatus();
  }

  void MarkClosed(v1::AlertOutcome outcome) {
    alert_.set_state(v1::ALERT_STATE_CLOSED);
    alert_.set_outcome(outcome);
    alert_.clear_snoozed_until();
  }

  // Only someone who has seen another's action, as an etag shows, may replace it.
  absl::Status CheckNotUndoing(v1::AlertEntryKind kind, const std::string& done) const {
    const std::string other = LastAuthorOf(alert_, {kind});
    if (!request_.etag().empty() || other.empty() || other == author_) return absl::OkStatus();
    return absl::AbortedError(other + " has " + done +
                              " this alert; to change that, give its etag, " + alert_.etag());
  }

  const v1::WorkAlertRequest& request_;
  const std::string& author_;
  absl::Time now_;
  v1::Alert& alert_;
};

}  // namespace

bool IsPressing(const v1::Alert& alert) {
  return alert.category() == v1::ALERT_CATEGORY_SAFETY ||
         alert.severity() == v1::ALERT_SEVERITY_URGENT;
}

absl::Status Work(const v1::WorkAlertRequest& request, const std::string& author, absl::Time now,
                  v1::Alert& alert) {
  if (!request.etag().empty() && request.etag() != alert.etag()) {
    return absl::AbortedError("the alert has changed since it was read; read it again");
  }
  if (alert.history_size() >= kMostEntries &&
      !(request.has_close() && request.note().empty() && IsActive(alert.state()))) {
    return absl::FailedPreconditionError("the alert's history is full: it can only be closed");
  }
  Action action(request, author, now, alert);
  RETURN_IF_ERROR(action.Take());
  if (!request.note().empty()) action.Record(v1::ALERT_ENTRY_KIND_NOTE, request.note());
  return absl::OkStatus();
}

void WakeIfDue(absl::Time now, v1::Alert& alert) {
  if (alert.state() != v1::ALERT_STATE_SNOOZED || FromProto(alert.snoozed_until()) > now) return;
  alert.set_state(v1::ALERT_STATE_OPEN);
  alert.clear_snoozed_until();
  AddEntry(alert, v1::ALERT_ENTRY_KIND_RETURNED, now,
           "The snooze is over, and this has not ended.");
}

std::string WhoHas(const v1::Alert& alert) {
  if (!alert.assignee().empty() || alert.state() == v1::ALERT_STATE_OPEN) return alert.assignee();
  return LastAuthorOf(alert, {v1::ALERT_ENTRY_KIND_ACKNOWLEDGED, v1::ALERT_ENTRY_KIND_SNOOZED});
}

}  // namespace hearth::alerting
