// A resident's daily evaluation: run the behaviour detectors, and fit their findings to episodes.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "alerting/behaviour/detector.h"
#include "hearth/v1/episode.pb.h"

namespace hearth::alerting {

struct Evaluation {
  const History& history;  // kEvaluatedDays at most, up to this morning.
  std::span<const CohortPlacement> cohorts;
  // The resident's alerts of every category that last, or ended within the history. Oldest first.
  std::span<const v1::Alert> episodes;
  const std::set<std::string>& detectors_off;
};

// The names that Evidence.detector and Evaluation::detectors_off use.
std::vector<std::string> BehaviourDetectorNames();

// `memory` is stored together with the steps, and comes back tomorrow.
std::vector<EpisodeStep> EvaluateBehaviour(const Evaluation& evaluation,
                                           v1::BehaviourMemory& memory);

}  // namespace hearth::alerting
