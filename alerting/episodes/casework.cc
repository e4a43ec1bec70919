#include "alerting/episodes/casework.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "alerting/episodes/alarm_kinds.h"
#include "alerting/episodes/steps.h"
#include "base/enums.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A safety alert concerns today, so it may sleep through one shift at most.
constexpr absl::Duration kLongestSafetySnooze = absl::Hours(12);
constexpr absl::Duration kLongestSnooze = absl::Hours(30 * 24);
// By then the new normal has been learned, and a later change may have an alert of its own.
constexpr absl::Duration kTimeToUndoAccept = absl::Hours(7 * 24);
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
         v1::Alert& alert, const std::optional<TeamsPart>& part)
      : request_(request), author_(author), now_(now), alert_(alert), part_(part) {}

  absl::Status Take() {
    RETURN_IF_ERROR(CheckNothingUnseen());
    if (request_.reason() != v1::OUTCOME_REASON_UNSPECIFIED && !request_.has_close()) {
      return absl::InvalidArgumentError("a reason goes with closing");
    }
    switch (request_.action_case()) {
      case v1::WorkAlertRequest::kAcknowledge:
        return Acknowledge();
      case v1::WorkAlertRequest::kAssign:
        return Assign();
      case v1::WorkAlertRequest::kSnoozeUntil:
        return Snooze(FromProto(request_.snooze_until()));
      case v1::WorkAlertRequest::kSnoozeFor:
        return Snooze(now_ + FromProto(request_.snooze_for()));
      case v1::WorkAlertRequest::kEndSnooze:
        return EndSnooze();
      case v1::WorkAlertRequest::kUndoAccept:
        return UndoAccept();
      case v1::WorkAlertRequest::kClose:
        return Close();
      case v1::WorkAlertRequest::kAcceptAsNormal:
        return Accept();
      default:
        return request_.note().empty() ? absl::InvalidArgumentError("give an action or a note")
                                       : absl::OkStatus();
    }
  }

  v1::AlertEntry& Record(v1::AlertEntryKind kind, const std::string& text) {
    v1::AlertEntry& entry = AddEntry(alert_, kind, now_, text);
    entry.set_author(author_);
    return entry;
  }

 private:
  absl::Status Acknowledge() {
    if (!request_.acknowledge()) return absl::InvalidArgumentError("acknowledge can only be true");
    if (part_ && !TakePart(*part_)) return absl::OkStatus();
    if (alert_.state() != v1::ALERT_STATE_OPEN && alert_.state() != v1::ALERT_STATE_SNOOZED) {
      return absl::OkStatus();
    }
    alert_.clear_snoozed_until();
    alert_.set_state(v1::ALERT_STATE_ACKNOWLEDGED);
    Record(v1::ALERT_ENTRY_KIND_ACKNOWLEDGED, "");
    return absl::OkStatus();
  }

  // Returns whether this is the last part to be taken, which is left for the caller to record.
  bool TakePart(const TeamsPart& part) {
    TeamNames taken = TeamsThatTook(alert_);
    if (alert_.state() != v1::ALERT_STATE_OPEN || std::ranges::includes(taken, part.own)) {
      return false;
    }
    taken.insert(part.own.begin(), part.own.end());
    if (std::ranges::includes(taken, part.all)) return true;
    std::vector<std::string> named(part.own.begin(), part.own.end());
    std::ranges::replace(named, std::string(), std::string("no team"));
    Record(v1::ALERT_ENTRY_KIND_TAKEN,
           fmt::format("For the homes of {}. It stays open for the rest.", fmt::join(named, ", ")))
        .mutable_teams()
        ->Assign(part.own.begin(), part.own.end());
    return false;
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

  absl::Status Snooze(absl::Time until) {
    if (!IsActive(alert_.state())) {
      return absl::FailedPreconditionError("the alert is closed or has ended");
    }
    if (until <= now_ || until - now_ > LongestSnooze(alert_)) {
      return absl::InvalidArgumentError(
          IsPressing(alert_)
              ? "a safety or urgent alert can be snoozed until a time in the next 12 hours"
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

  absl::Status EndSnooze() {
    if (!request_.end_snooze()) return absl::InvalidArgumentError("end_snooze can only be true");
    if (alert_.state() != v1::ALERT_STATE_SNOOZED) return absl::OkStatus();
    alert_.set_state(v1::ALERT_STATE_OPEN);
    alert_.clear_snoozed_until();
    Record(v1::ALERT_ENTRY_KIND_RETURNED, "The snooze was ended early.");
    return absl::OkStatus();
  }

  absl::Status Close() {
    const v1::AlertOutcome outcome = request_.close();
    if (outcome == v1::ALERT_OUTCOME_UNSPECIFIED || !v1::AlertOutcome_IsValid(outcome)) {
      return absl::InvalidArgumentError("close with an outcome: real, expected or false alarm");
    }
    const v1::OutcomeReason reason = request_.reason();
    if (!v1::OutcomeReason_IsValid(reason)) return absl::InvalidArgumentError("unknown reason");
    const bool has_reason = reason != v1::OUTCOME_REASON_UNSPECIFIED;
    if (alert_.state() == v1::ALERT_STATE_CLOSED) {
      if (alert_.outcome() == outcome && (!has_reason || alert_.outcome_reason() == reason)) {
        return absl::OkStatus();
      }
      RETURN_IF_ERROR(CheckNotUndoing(v1::ALERT_ENTRY_KIND_CLOSED, "closed"));
    }
    MarkClosed(outcome);
    alert_.set_outcome_reason(reason);
    Record(v1::ALERT_ENTRY_KIND_CLOSED,
           EnumWord(v1::AlertOutcome_descriptor(), outcome) +
               (has_reason ? ": " + EnumWord(v1::OutcomeReason_descriptor(), reason) : ""));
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

  absl::Status UndoAccept() {
    if (!request_.undo_accept()) return absl::InvalidArgumentError("undo_accept can only be true");
    if (!CanUndoAccept(alert_, now_)) {
      return absl::FailedPreconditionError(
          "only a change that a person accepted in the last week can be opened again");
    }
    alert_.set_state(v1::ALERT_STATE_ACKNOWLEDGED);
    alert_.clear_outcome();
    alert_.clear_outcome_reason();
    alert_.clear_ended_at();
    Record(v1::ALERT_ENTRY_KIND_REOPENED, "It is not the new normal after all.");
    return absl::OkStatus();
  }

  void MarkClosed(v1::AlertOutcome outcome) {
    alert_.set_state(v1::ALERT_STATE_CLOSED);
    alert_.set_outcome(outcome);
    alert_.clear_snoozed_until();
  }

  // Whether an entry could have changed the mind of whoever asks for this action.
  bool BearsOnAction(v1::AlertEntryKind kind) const {
    if (request_.has_assign()) return kind == v1::ALERT_ENTRY_KIND_ASSIGNED;
    if (request_.has_acknowledge() ||
        request_.action_case() == v1::WorkAlertRequest::ACTION_NOT_SET) {
      return false;
    }
    return kind == v1::ALERT_ENTRY_KIND_WORSENED || kind == v1::ALERT_ENTRY_KIND_SNOOZED ||
           kind == v1::ALERT_ENTRY_KIND_CLOSED || kind == v1::ALERT_ENTRY_KIND_ACCEPTED ||
           kind == v1::ALERT_ENTRY_KIND_REOPENED;
  }

  absl::Status CheckNothingUnseen() const {
    const int seen = request_.seen_entries();
    if (seen < 0 || seen > alert_.history_size()) {
      return absl::InvalidArgumentError("seen_entries is not within the alert's history");
    }
    for (int i = alert_.history_size() - 1; seen > 0 && i >= seen; --i) {
      const v1::AlertEntry& entry = alert_.history(i);
      if (entry.author() == author_ || !BearsOnAction(entry.kind())) continue;
      return absl::AbortedError(fmt::format(
          "{} has just {} this alert, so nothing was changed; look at it again",
          entry.author().empty() ? "Hearth" : entry.author(),
          entry.author().empty() ? "updated"
                                 : EnumWord(v1::AlertEntryKind_descriptor(), entry.kind())));
    }
    return absl::OkStatus();
  }

  // Only someone who has seen another's action may replace it.
  absl::Status CheckNotUndoing(v1::AlertEntryKind kind, const std::string& done) const {
    const std::string other = LastAuthorOf(alert_, {kind});
    const bool has_seen = !request_.etag().empty() || request_.seen_entries() > 0;
    if (has_seen || other.empty() || other == author_) return absl::OkStatus();
    return absl::AbortedError(other + " has " + done +
                              " this alert; to change that, give its etag, " + alert_.etag());
  }

  const v1::WorkAlertRequest& request_;
  const std::string& author_;
  absl::Time now_;
  v1::Alert& alert_;
  const std::optional<TeamsPart>& part_;
};

}  // namespace

bool IsPressing(const v1::Alert& alert) {
  return alert.category() == v1::ALERT_CATEGORY_SAFETY ||
         alert.severity() == v1::ALERT_SEVERITY_URGENT;
}

absl::Duration LongestSnooze(const v1::Alert& alert) {
  return IsPressing(alert) ? kLongestSafetySnooze : kLongestSnooze;
}

bool CanUndoAccept(const v1::Alert& alert, absl::Time now) {
  return alert.has_ended_at() && now - FromProto(alert.ended_at()) <= kTimeToUndoAccept &&
         !LastAuthorOf(alert, {v1::ALERT_ENTRY_KIND_ACCEPTED, v1::ALERT_ENTRY_KIND_ENDED}).empty();
}

absl::Status Work(const v1::WorkAlertRequest& request, const std::string& author, absl::Time now,
                  v1::Alert& alert, const std::optional<TeamsPart>& part) {
  if (!request.etag().empty() && request.etag() != alert.etag()) {
    return absl::AbortedError("the alert has changed since it was read; read it again");
  }
  if (alert.history_size() >= kMostEntries &&
      !(request.has_close() && request.note().empty() && IsActive(alert.state()))) {
    return absl::FailedPreconditionError("the alert's history is full: it can only be closed");
  }
  Action action(request, author, now, alert, part);
  RETURN_IF_ERROR(action.Take());
  if (!request.note().empty()) action.Record(v1::ALERT_ENTRY_KIND_NOTE, request.note());
  return absl::OkStatus();
}

TeamNames TeamsThatTook(const v1::Alert& alert) {
  TeamNames teams;
  for (auto entry = alert.history().rbegin();
       entry != alert.history().rend() && !IsNews(entry->kind()); ++entry) {
    teams.insert(entry->teams().begin(), entry->teams().end());
  }
  return teams;
}

bool IsTakenFor(const TeamNames& teams, const v1::Alert& alert) {
  return !teams.empty() && std::ranges::includes(TeamsThatTook(alert), teams);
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
  return LastAuthorOf(alert, {v1::ALERT_ENTRY_KIND_ACKNOWLEDGED, v1::ALERT_ENTRY_KIND_SNOOZED,
                              v1::ALERT_ENTRY_KIND_REOPENED});
}

Response ResponseTo(const v1::Alert& alert) {
  Response response;
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.author().empty()) continue;
    const absl::Time time = FromProto(entry.time());
    switch (entry.kind()) {
      case v1::ALERT_ENTRY_KIND_CLOSED:
      case v1::ALERT_ENTRY_KIND_ACCEPTED:
        response.closed_at = std::min(response.closed_at, time);
        [[fallthrough]];
      case v1::ALERT_ENTRY_KIND_ACKNOWLEDGED:
      case v1::ALERT_ENTRY_KIND_SNOOZED:
        response.acknowledged_at = std::min(response.acknowledged_at, time);
        break;
      default:
        break;
    }
  }
  return response;
}

}  // namespace hearth::alerting
