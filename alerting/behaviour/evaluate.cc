#include "alerting/behaviour/evaluate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "alerting/behaviour/blob_detector.h"
#include "alerting/behaviour/centroid_detectors.h"
#include "alerting/behaviour/daily_detectors.h"
#include "alerting/behaviour/follow.h"
#include "alerting/behaviour/join.h"
#include "home/days/comparable.h"

namespace hearth::alerting {
namespace {

struct NamedDetector {
  std::string_view name;
  Detector detect;
  // It scans DetectorInput::series. Any other keeps a baseline of its own.
  bool reads_series = false;
};

template <Topic kTopic>
std::vector<Finding> DetectSudden(const DetectorInput& input) {
  return DetectSuddenChange(input, kTopic);
}

constexpr std::array kBehaviourDetectors = {
    NamedDetector{"night", DetectSudden<Topic::kNight>, true},
    NamedDetector{"room-use", DetectSudden<Topic::kRoomUse>, true},
    NamedDetector{"activity", DetectSudden<Topic::kActivity>, true},
    NamedDetector{"day-timing", DetectSudden<Topic::kDayTiming>, true},
    NamedDetector{"time-out", DetectSudden<Topic::kTimeOut>, true},
    NamedDetector{"slow-decline", DetectSlowDecline, true},
    NamedDetector{"weekday", DetectWeekdayChange, true},
    NamedDetector{kBlobDetector, DetectBlobChanges},
    NamedDetector{kNightCentroidDetector, DetectNightShift},
    NamedDetector{kCohortMoveDetector, DetectCohortMove},
};

// When a room's sensor fails, every measure of the home is worked out anew without it, and each
// gets a second chance to stand out by luck. For a while more evidence is needed.
constexpr int kDaysAfterLostRoom = 21;
constexpr double kScaleAfterLostRoom = 1.15;

// docs/alert-quality.md gives the alert rate of each sensitivity.
double ThresholdScale(const History& history) {
  const v1::Sensitivity sensitivity = history.home->resident.alert_settings().sensitivity();
  const double scale = HasLostRoom(history, kDaysAfterLostRoom) ? kScaleAfterLostRoom : 1;
  if (sensitivity == v1::SENSITIVITY_LOW) return 1.2 * scale;
  return sensitivity == v1::SENSITIVITY_HIGH ? 0.85 * scale : scale;
}

std::vector<Finding> RunDetector(const NamedDetector& detector, const DetectorInput& input) {
  std::vector<Finding> findings = detector.detect(input);
  for (Finding& finding : findings) {
    for (v1::Evidence& evidence : finding.evidence)
      evidence.set_detector(std::string(detector.name));
  }
  return findings;
}

std::optional<EpisodeStep> FollowEpisode(const DetectorInput& input, const Episode& episode,
                                         const v1::BehaviourMemory& yesterday,
                                         v1::BehaviourMemory& today) {
  const auto detector = std::ranges::find(
      kBehaviourDetectors, episode.alert->evidence(0).detector(), &NamedDetector::name);
  if (detector == kBehaviourDetectors.end()) return std::nullopt;
  if (detector->reads_series) {
    Change change = episode.change;
    change.weekday.reset();
    const auto series = std::ranges::find(input.series, change, &Series::change);
    if (series == input.series.end()) return std::nullopt;
    return FollowInSeries(input.history, episode, *series);
  }

  const std::string& id = episode.alert->id();
  const auto known = std::ranges::find(yesterday.episodes(), id, &v1::UnconfirmedEpisode::alert);
  int days = known == yesterday.episodes().end() ? 0 : known->days();
  const History frozen = FreezeBaseline(input.history, episode);
  std::optional<EpisodeStep> step = FollowInFindings(
      input.history, episode,
      RunDetector(*detector, {frozen, input.threshold_scale, input.cohorts}), days);
  v1::UnconfirmedEpisode& unconfirmed = *today.add_episodes();
  unconfirmed.set_alert(id);
  unconfirmed.set_days(days);
  return step;
}

}  // namespace

std::vector<std::string> BehaviourDetectorNames() {
  std::vector<std::string> names;
  names.reserve(kBehaviourDetectors.size());
  for (const NamedDetector& detector : kBehaviourDetectors) names.emplace_back(detector.name);
  return names;
}

std::vector<EpisodeStep> EvaluateBehaviour(const Evaluation& evaluation,
                                           v1::BehaviourMemory& memory) {
  const History& history = evaluation.history;
  if (history.days.empty()) return {};
  const std::vector<Episode> episodes = ReadEpisodes(history, evaluation.episodes);
  std::vector<Series> series = BuildSeries(history);
  for (const Episode& episode : episodes) {
    if (episode.ended) SetAside(episode, series);
  }
  const DetectorInput input{history, ThresholdScale(history), evaluation.cohorts, series};

  std::vector<EpisodeStep> followed;
  const v1::BehaviourMemory yesterday = std::exchange(memory, {});
  for (const Episode& episode : episodes) {
    if (episode.ended) continue;
    std::optional<EpisodeStep> step = FollowEpisode(input, episode, yesterday, memory);
    if (!step) step = EndByTime(history, episode);
    if (step) followed.push_back(*std::move(step));
  }
  // One changed weekday pulls down every window that holds it.
  for (const Episode& episode : episodes) {
    if (!episode.ended && episode.change.weekday) SetAside(episode, series);
  }

  std::vector<Finding> findings;
  for (const NamedDetector& detector : kBehaviourDetectors) {
    if (evaluation.detectors_off.contains(std::string(detector.name))) continue;
    std::ranges::move(RunDetector(detector, input), std::back_inserter(findings));
  }
  std::vector<EpisodeStep> steps = JoinFindings(history, std::move(findings), episodes);
  std::ranges::move(followed, std::back_inserter(steps));
  for (EpisodeStep& step : steps) {
    if (step.kind == v1::ALERT_ENTRY_KIND_RAISED && step.finding.evidence.front().provisional()) {
      step.finding.summary += " Hearth is still learning what is usual, so this is provisional.";
    }
  }
  return steps;
}

}  // namespace hearth::alerting
