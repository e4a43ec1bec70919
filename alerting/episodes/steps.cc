#include "alerting/episodes/steps.h"

#include <algorithm>
#include <set>

#include "alerting/episodes/alarm_kinds.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

void AddHomes(const Finding& finding, v1::Alert& alert) {
  std::set<std::string> homes(alert.homes().begin(), alert.homes().end());
  homes.insert(finding.homes.begin(), finding.homes.end());
  alert.mutable_homes()->Assign(homes.begin(), homes.end());
}

// What people are told: at first, and again when it is worse.
void Announce(const Finding& finding, v1::Alert& alert) {
  alert.set_state(v1::ALERT_STATE_OPEN);
  alert.clear_snoozed_until();
  // "False alarm" must not stand on an alert that has come back. The history keeps it.
  alert.clear_outcome();
  alert.clear_outcome_reason();
  alert.set_severity(std::max(alert.severity(), finding.severity));
  alert.set_latest_summary(finding.summary);
  if (!finding.evidence.empty()) alert.set_strength(finding.evidence.front().strength());
}

}  // namespace

bool IsActive(v1::AlertState state) {
  return state == v1::ALERT_STATE_OPEN || state == v1::ALERT_STATE_ACKNOWLEDGED ||
         state == v1::ALERT_STATE_SNOOZED;
}

bool IsNews(v1::AlertEntryKind kind) {
  return kind == v1::ALERT_ENTRY_KIND_RAISED || kind == v1::ALERT_ENTRY_KIND_WORSENED ||
         kind == v1::ALERT_ENTRY_KIND_RETURNED;
}

v1::AlertEntry& AddEntry(v1::Alert& alert, v1::AlertEntryKind kind, absl::Time now,
                         const std::string& text) {
  v1::AlertEntry& entry = *alert.add_history();
  *entry.mutable_time() = ToProto(now);
  entry.set_kind(kind);
  entry.set_text(text);
  return entry;
}

void TakeStep(const EpisodeStep& step, absl::Time now, v1::Alert& alert) {
  if (alert.has_ended_at()) return;
  if (step.kind == v1::ALERT_ENTRY_KIND_ENDED && IsAlarmKind(alert.kind())) return;
  const Finding& finding = step.finding;
  v1::AlertEntry& entry = AddEntry(alert, step.kind, now, finding.summary);
  AddHomes(finding, alert);
  if (finding.since) {
    *alert.mutable_since() = ToProto(*finding.since);
    alert.set_latest_summary(finding.summary);
  }
  switch (step.kind) {
    case v1::ALERT_ENTRY_KIND_RAISED:
      alert.set_category(finding.category);
      alert.set_kind(finding.kind);
      alert.set_subject(finding.subject);
      alert.set_summary(finding.summary);
      alert.mutable_rooms()->Assign(finding.rooms.begin(), finding.rooms.end());
      alert.mutable_evidence()->Assign(finding.evidence.begin(), finding.evidence.end());
      *alert.mutable_raised_at() = ToProto(now);
      Announce(finding, alert);
      break;
    case v1::ALERT_ENTRY_KIND_WORSENED:
      Announce(finding, alert);
      [[fallthrough]];
    case v1::ALERT_ENTRY_KIND_SEEN_AGAIN:
      entry.mutable_evidence()->Assign(finding.evidence.begin(), finding.evidence.end());
      break;
    default:
      *alert.mutable_ended_at() = ToProto(now);
      alert.clear_snoozed_until();
      if (IsActive(alert.state())) alert.set_state(v1::ALERT_STATE_ENDED);
  }
}

}  // namespace hearth::alerting
