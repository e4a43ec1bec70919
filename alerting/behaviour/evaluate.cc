#include "alerting/behaviour/evaluate.h"

#include <algorithm>
#include <utility>

#include "alerting/behaviour/blobs.h"
#include "alerting/behaviour/changed_sensors.h"
#include "alerting/behaviour/describe.h"
#include "alerting/behaviour/follow.h"
#include "alerting/behaviour/guests.h"
#include "alerting/behaviour/join.h"
#include "base/times.h"
#include "home/days/comparable.h"

namespace hearth::alerting {
namespace {

// A shift of form this strong is a change if blob analysis finds it too.
constexpr double kStrengthToMap = 0.85;

// A day without a walk has its urgent alert, and "less active" would only blur that.
bool IsLongOffTheirFeet(const Evaluation& evaluation) {
  return std::ranges::any_of(evaluation.episodes, [&](const v1::Alert& alert) {
    return alert.has_since() && !alert.has_ended_at() &&
           evaluation.history.now - FromProto(alert.raised_at()) > absl::Hours(12);
  });
}

// docs/alert-quality.md gives the alert rate of each sensitivity.
double ThresholdScale(const History& history) {
  const v1::Sensitivity sensitivity = history.home->resident.alert_settings().sensitivity();
  if (sensitivity == v1::SENSITIVITY_LOW) return 1.15;
  return sensitivity == v1::SENSITIVITY_HIGH ? 0.9 : 1;
}

struct Episodes {
  std::vector<Episode> behaviour;
  std::vector<Episode> guests;
  std::vector<Episode> sensors;
};

Episodes ReadEpisodes(const History& history, std::span<const v1::Alert> alerts) {
  Episodes episodes;
  for (const v1::Alert& alert : alerts) {
    auto* const list = alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR ? &episodes.behaviour
                       : alert.kind() == kGuestKind                     ? &episodes.guests
                       : alert.kind() == kChangedSensorKind             ? &episodes.sensors
                                                                        : nullptr;
    if (list != nullptr && !alert.evidence().empty()) list->push_back(ReadEpisode(history, alert));
  }
  return episodes;
}

bool IsDenied(const Episode& episode) {
  return episode.alert->outcome() == v1::ALERT_OUTCOME_FALSE_ALARM;
}

// Leaves only the resident, seen by sensors that can be compared with today's.
History ResidentAlone(History history, const Episodes& episodes, std::vector<EpisodeStep>& steps) {
  if (auto step = LeaveOutGuests(episodes.guests, history)) steps.push_back(*std::move(step));
  for (const Episode& episode : episodes.sensors) {
    if (episode.ended) continue;
    if (IsDenied(episode)) {
      steps.push_back(episode.End(v1::ALERT_ENTRY_KIND_ENDED, "The sensor is sound."));
    } else if (auto step = FollowSensors(history, episode)) {
      steps.push_back(*std::move(step));
    }
  }
  for (const Episode& episode : episodes.sensors) {
    if (!IsDenied(episode)) MaskChangedSensors(episode, history);
  }
  return Comparable(std::move(history));
}

std::vector<Sign> FindSigns(History& history, const Evaluation& evaluation,
                            std::span<const Episode> episodes) {
  const double scale = ThresholdScale(history);
  std::vector<Sign> signs;
  for (Shift& shift : ScanForShifts(history, scale, evaluation.detectors_off)) {
    const auto is_known = [&](const Episode& episode) {
      return !episode.ended && episode.change.scope.room == shift.change.scope.room;
    };
    const bool needs_map = shift.strength < 1 && shift.strength >= kStrengthToMap &&
                           IsOfForm(shift.change) && std::ranges::none_of(episodes, is_known);
    const bool may_explain = ExplainsOthers(shift.change);
    if ((shift.strength < 1 && !needs_map && !may_explain) || !Ground(history, shift)) continue;
    // Such a change is also looked for, and described, in the clusters.
    if (IsOfForm(shift.change) && !evaluation.add_detail(history)) continue;
    std::optional<std::string> blobs = needs_map ? ChangeInBlobs(history, shift) : "";
    if (!blobs) continue;
    if (needs_map) shift.strength = 1;
    signs.push_back({shift, NameOf(shift.change), *std::move(blobs)});
  }
  if (evaluation.detectors_off.contains("cohort-move")) return signs;
  if (std::optional<CohortMove> move = FindCohortMove(history, evaluation.cohorts, scale)) {
    signs.push_back({move->shift, {"COHORT_MOVE", "cohort-move"}, move->sentence});
  }
  return signs;
}

// The sensors are looked at before a resident is said to have changed, unless staff found them
// sound.
std::optional<Finding> FaultBehind(const History& history, const SignsOfChange& change,
                                   std::span<const Episode> earlier) {
  for (const Sign& sign : change.signs) {
    std::optional<Finding> fault = BlameSensors(history, sign.shift);
    if (fault && std::ranges::none_of(earlier, [&](const Episode& episode) {
          return std::ranges::count(episode.alert->rooms(), fault->subject) > 0 &&
                 (!episode.ended ||
                  (IsDenied(episode) && sign.shift.baseline_end <= episode.raised));
        })) {
      return fault;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> BehaviourDetectorNames() {
  return {kBehaviourDetectors.begin(), kBehaviourDetectors.end()};
}

std::vector<EpisodeStep> EvaluateBehaviour(const Evaluation& evaluation) {
  std::vector<EpisodeStep> steps;
  if (evaluation.history.days.empty() || IsLongOffTheirFeet(evaluation)) return steps;
  Episodes episodes = ReadEpisodes(evaluation.history, evaluation.episodes);
  History history = ResidentAlone(evaluation.history, episodes, steps);

  for (const Episode& episode : episodes.behaviour) {
    if (episode.ended) SetAside(episode, history);
  }
  for (Episode& episode : episodes.behaviour) {
    if (episode.ended) continue;
    std::optional<EpisodeStep> step = FollowEpisode(history, episode);
    if (!step) continue;
    // Whatever was joined to it and goes on is raised this same morning.
    if (step->kind == v1::ALERT_ENTRY_KIND_ENDED && !episode.change.scope.weekday) {
      episode.ended = static_cast<int>(history.days.size()) - 1;
    }
    steps.push_back(*std::move(step));
  }
  // One changed weekday pulls down every window that holds it.
  for (const Episode& episode : episodes.behaviour) {
    if (!episode.ended && episode.change.scope.weekday) SetAside(episode, history);
  }

  const std::vector<SignsOfChange> changes =
      JoinSigns(history, FindSigns(history, evaluation, episodes.behaviour), episodes.behaviour);
  for (const SignsOfChange& change : changes) {
    if (change.episode != nullptr) continue;
    if (std::optional<Finding> fault = FaultBehind(history, change, episodes.sensors)) {
      // Whatever still stands out without that room is raised tomorrow.
      steps.push_back({.finding = *std::move(fault)});
      return steps;
    }
  }
  for (const SignsOfChange& change : changes) {
    for (EpisodeStep& step : StepsOf(history, change)) {
      const bool is_new = change.episode == nullptr;
      if (is_new && !step.finding.rooms.empty() &&
          MayBeTheSensor(history, change.signs.front().shift, step.finding.rooms.front())) {
        continue;
      }
      if (is_new && step.finding.evidence.front().provisional()) {
        step.finding.summary += " Hearth is still learning what is usual, so this is provisional.";
      }
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

}  // namespace hearth::alerting
