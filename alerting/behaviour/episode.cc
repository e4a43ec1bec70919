#include "alerting/behaviour/episode.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/times.h"
#include "base/weekdays.h"

namespace hearth::alerting {
namespace {

// The days before an acceptance that the new normal is learned from. Older ones may be from the
// way there.
constexpr int kDaysOfNewNormal = 21;
// An episode that was over by its first check was one of the spells that this resident has.
// Learning it keeps the next one from being raised too.
constexpr int kDaysOfSpell = 8;

// Store format 1 has alerts whose evidence has no scope. Their subject is like
// "less/16-20/Tuesday/Kitchen", and one that stops after its hours is about their first room.
Scope ScopeInSubject(const v1::Alert& alert) {
  std::vector<std::string> parts = absl::StrSplit(alert.subject(), absl::MaxSplits('/', 3));
  parts.resize(4, "");
  const v1::Evidence& evidence = alert.evidence(0);
  if (evidence.unit() == "clock") {
    return {evidence.measure() == "Bed time" ? v1::QUANTITY_BED_TIME : v1::QUANTITY_RISING_TIME};
  }
  Scope scope{.room = parts[3]};
  if (std::ranges::count(alert.subject(), '/') < 3 && !alert.rooms().empty()) {
    scope.room = alert.rooms(0);
  }
  const std::pair<std::string, std::string> text = absl::StrSplit(parts[1], '-');
  if (Hours hours;
      absl::SimpleAtoi(text.first, &hours.first) && absl::SimpleAtoi(text.second, &hours.end)) {
    scope.hours = hours;
  }
  if (const auto day = std::ranges::find(kWeekdays, parts[2]); day != kWeekdays.end()) {
    scope.weekday = static_cast<absl::Weekday>(day - kWeekdays.begin());
  }
  if (parts[0] == "out" || parts[0] == "in") scope.quantity = v1::QUANTITY_TIME_OUT;
  if (parts[0] == "slower") scope.quantity = v1::QUANTITY_ACTIVATIONS;
  if (evidence.unit() == "visits" && evidence.detector() != "blobs") {
    scope.quantity = v1::QUANTITY_VISITS;
  }
  return scope;
}

}  // namespace

int DayOfDate(const History& history, const std::string& date, int otherwise) {
  const absl::StatusOr<absl::CivilDay> day = ParseDate(date);
  return day.ok() ? static_cast<int>(*day - history.days.front().date) : otherwise;
}

Episode ReadEpisode(const History& history, const v1::Alert& alert) {
  const auto day_of = [&](const google::protobuf::Timestamp& time) {
    return static_cast<int>(history.home->DateOf(FromProto(time)) - history.days.front().date);
  };
  const v1::Evidence& evidence = alert.evidence(0);
  Episode episode{
      .alert = &alert,
      .change = {evidence.has_scope() ? FromProto(evidence.scope()) : ScopeInSubject(alert),
                 evidence.recent() > evidence.usual(),
                 alert.kind() == "SLOW_DECLINE" ? Pace::kSlow : Pace::kSudden}};
  episode.told = episode.raised = day_of(alert.raised_at());
  episode.told_evidence = &evidence;
  episode.changed = DayOfDate(history, evidence.change_date(), episode.raised);
  episode.reference_end = DayOfDate(history, evidence.baseline_end_date(), episode.changed - 1) + 1;
  if (alert.has_ended_at()) episode.ended = day_of(alert.ended_at());
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_ACCEPTED) episode.accepted = true;
    if (entry.kind() == v1::ALERT_ENTRY_KIND_REOPENED) episode.accepted = false;
    if (entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED && !entry.evidence().empty()) {
      episode.told = day_of(entry.time());
      episode.told_evidence = &entry.evidence(0);
    }
  }
  return episode;
}

void SetAside(const Episode& episode, History& history) {
  const Scope& scope = episode.change.scope;
  const int days = static_cast<int>(history.days.size());
  const int ended = episode.ended.value_or(days);
  if (episode.ended && !episode.accepted && ended - episode.raised <= kDaysOfSpell) return;
  const int new_normal =
      scope.weekday ? episode.changed : std::max(episode.changed, ended - kDaysOfNewNormal);
  const int first = episode.accepted ? 0 : episode.changed;
  const int end = episode.accepted ? new_normal : ended;
  const int room = history.FindRoom(scope.room);
  const auto mask = [&](int day, int first_hour, int end_hour) {
    if (day < 0) return;
    const SlotMask kept = ~HourRange(first_hour, end_hour);
    Day& on = history.days[day];
    if (scope.quantity == v1::QUANTITY_TIME_OUT || scope.quantity == v1::QUANTITY_OUTINGS) {
      on.whole.out_observed &= kept;
    } else if (room >= 0) {
      on.rooms[room].observed &= kept;
    } else if (scope.room.empty()) {
      on.whole.observed &= kept;
      for (RoomView& view : on.rooms) view.observed &= kept;
    }
  };
  for (int day = std::max(first, 0); day < std::min(end, days); ++day) {
    if (scope.weekday && absl::GetWeekday(history.days[day].date) != *scope.weekday) continue;
    if (scope.hours.Wraps()) mask(day - 1, scope.hours.first, 24);
    mask(day, scope.hours.Wraps() ? 0 : scope.hours.first, scope.hours.end);
  }
}

}  // namespace hearth::alerting
