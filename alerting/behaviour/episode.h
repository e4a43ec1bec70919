// An alert of the daily evaluation, as later evaluations read it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "alerting/behaviour/change.h"
#include "alerting/episodes/finding.h"
#include "home/days/history.h"

namespace hearth::alerting {

// Days are indices into History::days, and negative before it.
struct Episode {
  const v1::Alert* alert = nullptr;
  Change change;
  int reference_end = 0;  // Of the frozen baseline.
  int changed = 0;
  int raised = 0;
  // When people were last told, and what of.
  int told = 0;
  const v1::Evidence* told_evidence = nullptr;
  // Unset while it lasts.
  std::optional<int> ended;
  bool accepted = false;

  EpisodeStep End(v1::AlertEntryKind kind, std::string why) const {
    return {kind, alert->id(), {.summary = std::move(why)}};
  }
};

// `alert` has evidence, and must outlive the result.
Episode ReadEpisode(const History& history, const v1::Alert& alert);

// The day of a date in some evidence, or `otherwise` if it has none.
int DayOfDate(const History& history, const std::string& date, int otherwise);

// Masks the place and hours of an episode on some days. A change that passed is not learned as
// usual, and after one that was accepted the baseline starts again. Only an episode about one
// weekday may still be lasting.
void SetAside(const Episode& episode, History& history);

}  // namespace hearth::alerting
