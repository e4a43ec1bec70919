// A resident's daily evaluation: find what has changed, and fit it to episodes.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "alerting/behaviour/cohort_move.h"
#include "alerting/episodes/finding.h"

namespace hearth::alerting {

struct Evaluation {
  const History& history;  // kEvaluatedDays at most, up to this morning.
  // Oldest first. Empty when the fleet is too small for cohorts.
  std::span<const CohortPlacement> cohorts;
  // The resident's alerts but for alarms, that last or ended within the history. Oldest first.
  std::span<const v1::Alert> episodes;
  const std::set<std::string>& detectors_off;
  // Gives the days of a copy of the history their detail, which few evaluations need, and returns
  // whether it could. By default they have it.
  std::function<bool(History&)> add_detail = [](History&) { return true; };
};

// The names that Evidence.detector and Evaluation::detectors_off use.
std::vector<std::string> BehaviourDetectorNames();

std::vector<EpisodeStep> EvaluateBehaviour(const Evaluation& evaluation);

}  // namespace hearth::alerting
