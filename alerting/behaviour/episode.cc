#include "alerting/behaviour/episode.h"

#include <algorithm>

#include "alerting/behaviour/shift.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A series that lay this many spreads from its reference during an episode was part of it.
constexpr double kShiftOfInvolved = 0.6;
// The days before an acceptance that the new normal is learned from. Older ones may be from the
// way there.
constexpr int kDaysOfNewNormal = 21;

// An episode that was over by its first check was one of the spells that this resident has.
// Learning it keeps the next one from being raised too.
constexpr int kDaysOfSpell = 8;

Episode ReadEpisode(const History& history, const v1::Alert& alert) {
  const auto day_of = [&](const google::protobuf::Timestamp& time) {
    return static_cast<int>(history.home->DateOf(FromProto(time)) - history.days.front().date);
  };
  const v1::Evidence& evidence = alert.evidence(0);
  const std::vector<std::string> rooms(alert.rooms().begin(), alert.rooms().end());
  Episode episode{.alert = &alert, .change = ChangeOf(alert.subject(), rooms)};
  episode.told = episode.raised = day_of(alert.raised_at());
  episode.told_evidence = &evidence;
  episode.changed = DayOfDate(history, evidence.change_date(), episode.raised);
  episode.reference_end = DayOfDate(history, evidence.baseline_end_date(), episode.changed - 1) + 1;
  episode.reference_first =
      DayOfDate(history, evidence.baseline_start_date(), episode.reference_end - kBaselineDays);
  if (alert.has_ended_at()) episode.ended = day_of(alert.ended_at());
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_ACCEPTED) episode.accepted = true;
    if (entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED && !entry.evidence().empty()) {
      episode.told = day_of(entry.time());
      episode.told_evidence = &entry.evidence(0);
    }
  }
  return episode;
}

bool WasInvolved(const Episode& episode, const Series& series) {
  if (IsSameChange(episode.change, series.change)) return true;
  if (!AreRelated(episode.change, series.change)) return false;
  const auto before = series.Between(episode.reference_first, episode.reference_end);
  // What was accepted in its first days goes on to show in slower series.
  const auto during = series.Between(
      episode.changed,
      std::max(*episode.ended, episode.accepted ? episode.changed + kDaysOfNewNormal : 0));
  return !before.empty() && !during.empty() &&
         ShiftOf(during, FitReference(before, *series.rule), series.rule->clip) >= kShiftOfInvolved;
}

}  // namespace

int DayOfDate(const History& history, const std::string& date, int otherwise) {
  const absl::StatusOr<absl::CivilDay> day = ParseDate(date);
  return day.ok() ? static_cast<int>(*day - history.days.front().date) : otherwise;
}

std::vector<Episode> ReadEpisodes(const History& history, std::span<const v1::Alert> alerts) {
  std::vector<Episode> episodes;
  for (const v1::Alert& alert : alerts) {
    if (alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR && !alert.evidence().empty()) {
      episodes.push_back(ReadEpisode(history, alert));
    }
  }
  return episodes;
}

void SetAside(const Episode& episode, std::span<Series> all) {
  const int end = episode.ended.value_or(INT32_MAX);
  if (episode.ended && !episode.accepted && end - episode.raised <= kDaysOfSpell) return;
  const bool weekly = episode.change.weekday.has_value();
  const int new_normal =
      weekly ? episode.changed : std::max(episode.changed, end - kDaysOfNewNormal);
  for (Series& series : all) {
    if (weekly ? !AreRelated(episode.change, series.change) : !WasInvolved(episode, series))
      continue;
    std::erase_if(series.points, [&](const Point& point) {
      // The series goes on for the other six days.
      if (weekly && (point.day - episode.changed) % 7 != 0) return false;
      return episode.accepted ? point.day < new_normal
                              : episode.changed <= point.day && point.day < end;
    });
  }
}

}  // namespace hearth::alerting
