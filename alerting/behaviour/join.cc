#include "alerting/behaviour/join.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <utility>

namespace hearth::alerting {
namespace {

// The start of a change is only an estimate.
constexpr int kDaysOfDoubt = 1;
// A move of the day has faint effects in many places, and what is faint is dated badly: to within
// this share of the days that it took to show.
constexpr double kShareInDoubt = 0.5;
// An episode ends after this many usual days, and its own days linger in the longer windows for as
// many more. What is still found then has not passed.
constexpr int kDaysOfEcho = 7;
// What a carer understands best leads an alert, unless another finding is stronger by this much.
constexpr double kHeadStart = 1.2;

// A finding, with its subject and start read.
struct Sign {
  Finding finding;
  Change change;
  int changed;
  int doubt;  // When compared with a move of the day.

  double strength() const { return finding.evidence.front().strength(); }
  const std::string& detector() const { return finding.evidence.front().detector(); }
};

// Today's findings about one change, the leading one first.
struct Group {
  const Episode* episode = nullptr;  // Null for a new change.
  std::vector<Sign> members;
};

// A move of the whole day explains what goes with it, so it comes first however weak it is.
std::pair<bool, double> StandingOf(const Sign& sign) {
  const Change& change = sign.change;
  const bool plain = change.hours == kDayHours || IsNightBathroom(change);
  return {IsMoveOfDay(change), sign.strength() * (plain ? kHeadStart : 1)};
}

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

bool BelongsTo(const History& history, const Sign& sign, const Episode& episode) {
  const bool same = IsPartOf(sign.change, episode.change);
  if (!same && !AreRelated(sign.change, episode.change)) return false;
  const int doubt = IsTiming(episode.change) ? sign.doubt : kDaysOfDoubt;
  const bool known = same || sign.changed <= episode.told + doubt;
  if (!episode.ended) return known;
  // It is old news if it rests on the days of an episode that passed, or if it compares an
  // accepted routine with the one before.
  if (!episode.accepted) {
    return std::ssize(history.days) <= *episode.ended + kDaysOfEcho &&
           sign.changed <= std::max(episode.raised + doubt, *episode.ended - kDaysOfEcho);
  }
  const std::string& baseline_start = sign.finding.evidence.front().baseline_start_date();
  return known && DayOfDate(history, baseline_start, sign.changed) < episode.changed;
}

bool GoesWith(const Sign& sign, const Group& group) {
  const Sign& first = group.members.front();
  if (!AreRelated(sign.change, first.change)) return false;
  if (!IsMoveOfDay(first.change)) return group.episode == nullptr;
  if (group.episode == nullptr && first.strength() >= 1) return true;
  return std::abs(sign.changed - first.changed) <= sign.doubt + first.doubt;
}

std::vector<Group> GroupFindings(const History& history, std::vector<Finding> findings,
                                 std::span<const Episode> episodes) {
  const int today = static_cast<int>(history.days.size()) - 1;
  std::vector<Sign> signs;
  for (Finding& finding : findings) {
    Change change = ChangeOf(finding.subject, finding.rooms);
    const int changed = DayOfDate(history, finding.evidence.front().change_date(), today);
    const int doubt = static_cast<int>(kShareInDoubt * (today - changed + 1));
    signs.push_back({std::move(finding), std::move(change), changed, doubt});
  }
  std::ranges::stable_sort(signs, std::greater(), StandingOf);

  std::vector<Group> groups;
  for (Sign& sign : signs) {
    const auto known = std::find_if(episodes.rbegin(), episodes.rend(), [&](const Episode& one) {
      return BelongsTo(history, sign, one);
    });
    const Episode* episode = known == episodes.rend() ? nullptr : &*known;
    auto group = std::ranges::find_if(groups, [&](const Group& one) {
      return episode != nullptr ? one.episode == episode : GoesWith(sign, one);
    });
    if (group == groups.end()) group = groups.insert(group, {episode});
    group->members.push_back(std::move(sign));
  }
  return groups;
}

EpisodeStep RaisedStep(std::span<const Sign> members) {
  Finding joined = members.front().finding;
  for (const Sign& member : members.subspan(1)) {
    // The summary must say why the alert was raised, and why it cannot wait.
    v1::Evidence& main = joined.evidence.front();
    if (main.strength() < 1 || member.finding.severity > joined.severity) {
      joined.summary += " " + member.finding.summary;
      main.set_strength(std::max(main.strength(), member.strength()));
    }
    joined.severity = std::max(joined.severity, member.finding.severity);
    for (const std::string& room : member.finding.rooms) {
      if (std::ranges::count(joined.rooms, room) == 0) joined.rooms.push_back(room);
    }
    if (!HasDetector(joined.evidence, member.detector())) {
      joined.evidence.push_back(member.finding.evidence.front());
    }
  }
  return {v1::ALERT_ENTRY_KIND_RAISED, "", std::move(joined)};
}

void NoteNewDetectors(const Group& group, std::vector<EpisodeStep>& steps) {
  const v1::Alert& alert = *group.episode->alert;
  for (const Sign& member : group.members) {
    const Sign& first = *std::ranges::find(group.members, member.detector(), &Sign::detector);
    if (&member == &first && member.strength() >= 1 && !HasHeardFrom(alert, member.detector())) {
      steps.push_back({v1::ALERT_ENTRY_KIND_SEEN_AGAIN, alert.id(), member.finding});
    }
  }
}

}  // namespace

std::vector<EpisodeStep> JoinFindings(const History& history, std::vector<Finding> findings,
                                      std::span<const Episode> episodes) {
  std::vector<EpisodeStep> steps;
  for (const Group& group : GroupFindings(history, std::move(findings), episodes)) {
    if (group.episode == nullptr) {
      const auto enough = [](const Sign& member) { return member.strength() >= 1; };
      if (std::ranges::any_of(group.members, enough)) steps.push_back(RaisedStep(group.members));
    } else if (!group.episode->ended) {
      NoteNewDetectors(group, steps);
    }
  }
  return steps;
}

}  // namespace hearth::alerting
