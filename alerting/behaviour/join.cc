#include "alerting/behaviour/join.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace hearth::alerting {
namespace {

// The start of a change is only an estimate.
constexpr int kDaysOfDoubt = 1;

bool HasDetector(const auto& all_evidence, const std::string& detector) {
  return std::ranges::any_of(
      all_evidence, [&](const v1::Evidence& evidence) { return evidence.detector() == detector; });
}

bool HasHeardFrom(const v1::Alert& alert, const std::string& detector) {
  return HasDetector(alert.evidence(), detector) ||
         std::ranges::any_of(alert.history(), [&](const v1::AlertEntry& entry) {
           return HasDetector(entry.evidence(), detector);
         });
}

bool BelongsTo(const History& history, const Finding& finding, const Episode& episode) {
  const Change change = ChangeOf(finding.subject, finding.rooms);
  const bool same = IsSameChange(change, episode.change);
  if (!same && !AreRelated(change, episode.change)) return false;
  const v1::Evidence& evidence = finding.evidence.front();
  const int today = static_cast<int>(history.days.size()) - 1;
  const int changed = DayOfDate(history, evidence.change_date(), today);
  if (!episode.ended) return same || changed <= episode.raised + kDaysOfDoubt;
  // It is old news if it rests on the days of an episode that passed, or if it compares an
  // accepted routine with the one before.
  if (!episode.accepted) return episode.changed <= changed && changed < *episode.ended;
  const int baseline_first = DayOfDate(history, evidence.baseline_start_date(), changed);
  return baseline_first < episode.changed && (same || changed <= episode.raised + kDaysOfDoubt);
}

}  // namespace

std::vector<EpisodeStep> JoinFindings(const History& history, std::vector<Finding> findings,
                                      std::span<const Episode> episodes) {
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
    return finding.evidence.front().strength();
  });
  std::vector<EpisodeStep> steps;
  for (Finding& finding : findings) {
    const std::string detector = finding.evidence.front().detector();
    const auto episode = std::find_if(episodes.rbegin(), episodes.rend(), [&](const Episode& one) {
      return BelongsTo(history, finding, one);
    });
    if (episode != episodes.rend()) {
      const auto noted = [&](const EpisodeStep& step) {
        return step.alert == episode->alert->id() && HasDetector(step.finding.evidence, detector);
      };
      if (!episode->ended && !HasHeardFrom(*episode->alert, detector) &&
          std::ranges::none_of(steps, noted)) {
        steps.push_back(
            {v1::ALERT_ENTRY_KIND_SEEN_AGAIN, episode->alert->id(), std::move(finding)});
      }
      continue;
    }

    const Change change = ChangeOf(finding.subject, finding.rooms);
    const auto lead = std::ranges::find_if(steps, [&](const EpisodeStep& step) {
      return step.kind == v1::ALERT_ENTRY_KIND_RAISED &&
             AreRelated(change, ChangeOf(step.finding.subject, step.finding.rooms));
    });
    if (lead == steps.end()) {
      steps.push_back({v1::ALERT_ENTRY_KIND_RAISED, "", std::move(finding)});
      continue;
    }
    Finding& joined = lead->finding;
    joined.severity = std::max(joined.severity, finding.severity);
    for (const std::string& room : finding.rooms) {
      if (std::ranges::count(joined.rooms, room) == 0) joined.rooms.push_back(room);
    }
    if (!HasDetector(joined.evidence, detector))
      joined.evidence.push_back(finding.evidence.front());
  }
  return steps;
}

}  // namespace hearth::alerting
