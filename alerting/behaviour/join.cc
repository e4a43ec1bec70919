#include "alerting/behaviour/join.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "alerting/behaviour/blobs.h"
#include "alerting/behaviour/describe.h"

namespace hearth::alerting {
namespace {

// An episode ends after this many usual days, and its own days linger in the longer windows for as
// many more.
constexpr int kDaysOfEcho = 7;
// The start of a change is only an estimate.
constexpr int kDaysOfDoubt = 3;

// A move of the whole day comes first however weak it is. Less of everything has a head start only,
// since one room can be all of it.
std::pair<bool, double> StandingOf(const Sign& sign) {
  constexpr double kHeadStart = 1.25;
  const Shift& shift = sign.shift;
  // A door is used less when visits are fewer or shorter, which says more.
  if (shift.change.scope.quantity == v1::QUANTITY_SENSOR_USES) {
    return {false, shift.strength / kHeadStart};
  }
  return {shift.change.scope.quantity == kDayPhase,
          shift.strength * (ExplainsOthers(shift.change) ? kHeadStart : 1)};
}

// Whether any of the alert's evidence, then or since, has this value in a field.
bool HasEvidence(const v1::Alert& alert, const std::string& (v1::Evidence::*field)() const,
                 std::string_view value) {
  const auto has = [&](const auto& holder) {
    return std::ranges::any_of(holder.evidence(),
                               [&](auto& piece) { return (piece.*field)() == value; });
  };
  return has(alert) || std::ranges::any_of(alert.history(), has);
}

// Meals matter in themselves, so their loss is told even where the time went to another room.
bool IsMealLostBeside(const Change& change, const Change& other) {
  return change.scope.room == "Kitchen" && !change.rises && !IsOfForm(change) &&
         !other.scope.room.empty() && other.scope.room != change.scope.room;
}

// Less of the same room, at hours that people were not told of: a lost evening meal is news, also
// during an alert about breakfast.
bool IsAnotherLoss(const Change& change, const Episode& episode) {
  const Scope& scope = change.scope;
  const auto overlaps = [&](const Scope& told) {
    return told.room == scope.room && told.hours.SharedWith(scope.hours) > 0;
  };
  const bool is_same_room = !change.rises && !episode.change.rises && !scope.room.empty() &&
                            scope.room == episode.change.scope.room;
  return (is_same_room || IsMealLostBeside(change, episode.change)) &&
         !overlaps(episode.change.scope) &&
         std::ranges::none_of(episode.alert->evidence(), [&](const v1::Evidence& piece) {
           return overlaps(FromProto(piece.scope()));
         });
}

// What has lasted through the usual days that ended an episode was never part of it.
bool Outlasts(const History& history, const Shift& shift, const Episode& episode) {
  return episode.ended && !episode.accepted &&
         GoesOnFrom(history, shift, *episode.ended - kDaysOfEcho);
}

bool BelongsTo(const History& history, const Shift& shift, const Episode& episode) {
  const bool has_moved = HasEvidence(*episode.alert, &v1::Evidence::unit, "clock");
  if (!AreRelated(shift.change, episode.change) &&
      !(has_moved && AreRelated(shift.change, {{kDayPhase}}))) {
    return false;
  }
  const bool same = IsSameChange(shift.change, episode.change);
  // A change of the whole day has faint effects at every hour, and what is faint is dated badly.
  const bool is_wide = has_moved || (ExplainsOthers(episode.change) && !shift.change.rises);
  const bool began_together = shift.baseline_end <= episode.told + (is_wide ? kDaysOfEcho : 0);
  if (!episode.ended && IsAnotherLoss(shift.change, episode)) return false;
  if (!episode.ended) return same || began_together;
  // It is old news if it rests on the days of an episode that is over.
  if (episode.accepted) return began_together;
  return std::ssize(history.days) <= *episode.ended + kDaysOfEcho &&
         shift.baseline_end <= std::max(episode.raised, *episode.ended - kDaysOfEcho) &&
         !Outlasts(history, shift, episode);
}

bool GoesWith(const History& history, const Shift& shift, const SignsOfChange& change) {
  const Shift& lead = change.signs.front().shift;
  if (!AreRelated(shift.change, lead.change)) return false;
  if (change.episode == nullptr && lead.strength >= 1) return true;
  if (change.episode != nullptr && Outlasts(history, shift, *change.episode)) return false;
  return ExplainsOthers(lead.change) && std::abs(shift.first - lead.first) <= kDaysOfDoubt;
}

std::optional<Finding> FindingOf(const History& history, const Sign& sign) {
  std::optional<Finding> finding = Describe(history, sign.shift);
  if (!finding) return std::nullopt;
  finding->kind = sign.name.kind;
  for (v1::Evidence& evidence : finding->evidence) {
    evidence.set_detector(std::string(sign.name.detector));
  }
  const std::string remark = sign.remark.empty() && IsOfForm(sign.shift.change)
                                 ? ChangeInBlobs(history, sign.shift).value_or("")
                                 : sign.remark;
  if (!remark.empty()) finding->summary += " " + remark;
  return finding;
}

void Absorb(const Finding& other, bool must_be_told, Finding& joined) {
  // The summary must say why the alert was raised, why it cannot wait, and what form it takes.
  v1::Evidence& main = joined.evidence.front();
  const v1::Evidence& piece = other.evidence.front();
  if (must_be_told || main.strength() < 1 || other.severity > joined.severity ||
      (piece.detector() == "blobs" && other.rooms == joined.rooms)) {
    joined.summary += " " + other.summary;
    main.set_strength(std::max(main.strength(), piece.strength()));
  }
  joined.severity = std::max(joined.severity, other.severity);
  for (const std::string& room : other.rooms) {
    if (std::ranges::count(joined.rooms, room) == 0) joined.rooms.push_back(room);
  }
  joined.evidence.push_back(piece);
}

}  // namespace

std::vector<SignsOfChange> JoinSigns(const History& history, std::vector<Sign> signs,
                                     std::span<const Episode> episodes) {
  std::ranges::stable_sort(signs, std::greater(), StandingOf);
  std::vector<SignsOfChange> changes;
  for (Sign& sign : signs) {
    const auto known = std::find_if(episodes.rbegin(), episodes.rend(), [&](const Episode& one) {
      return BelongsTo(history, sign.shift, one);
    });
    const Episode* episode = known == episodes.rend() ? nullptr : &*known;
    auto change = std::ranges::find_if(changes, [&](const SignsOfChange& one) {
      return episode != nullptr ? one.episode == episode : GoesWith(history, sign.shift, one);
    });
    if (change == changes.end()) change = changes.insert(change, {episode, {}});
    change->signs.push_back(std::move(sign));
  }
  std::erase_if(changes, [](const SignsOfChange& change) {
    return (change.episode != nullptr && change.episode->ended) ||
           std::ranges::all_of(change.signs, [](auto& sign) { return sign.shift.strength < 1; });
  });
  return changes;
}

std::vector<EpisodeStep> StepsOf(const History& history, const SignsOfChange& change) {
  std::vector<EpisodeStep> steps;
  std::vector<std::string_view> heard;
  bool has_meal = false;
  for (const Sign& sign : change.signs) {
    const std::string_view detector = sign.name.detector;
    const bool is_lost_meal =
        change.episode == nullptr && !has_meal && sign.shift.strength >= 1 &&
        IsMealLostBeside(sign.shift.change, change.signs.front().shift.change);
    if (!is_lost_meal && std::ranges::count(heard, detector) > 0) continue;
    if (change.episode != nullptr &&
        (sign.shift.strength < 1 ||
         HasEvidence(*change.episode->alert, &v1::Evidence::detector, detector))) {
      continue;
    }
    std::optional<Finding> finding = FindingOf(history, sign);
    if (!finding) continue;
    heard.push_back(detector);
    has_meal |= is_lost_meal;
    if (change.episode != nullptr) {
      steps.push_back(
          {v1::ALERT_ENTRY_KIND_SEEN_AGAIN, change.episode->alert->id(), *std::move(finding)});
    } else if (steps.empty()) {
      steps.push_back({v1::ALERT_ENTRY_KIND_RAISED, "", *std::move(finding)});
    } else {
      Absorb(*finding, is_lost_meal, steps.front().finding);
    }
  }
  return steps;
}

}  // namespace hearth::alerting
