// A behaviour alert as the daily evaluation reads it.
#pragma once

#include <span>
#include <vector>

#include "alerting/behaviour/series.h"
#include "hearth/v1/alert.pb.h"

namespace hearth::alerting {

// Days are indices into History::days, and negative before it.
struct Episode {
  const v1::Alert* alert = nullptr;
  Change change;
  // The frozen reference runs from `reference_first` up to `reference_end`.
  int reference_first = 0;
  int reference_end = 0;
  int changed = 0;
  int raised = 0;
  // When people were last told, and what of.
  int told = 0;
  const v1::Evidence* told_evidence = nullptr;
  // Unset while it lasts.
  std::optional<int> ended;
  bool accepted = false;
};

// The behaviour alerts among `alerts`, which must outlive the result.
std::vector<Episode> ReadEpisodes(const History& history, std::span<const v1::Alert> alerts);

// The day of a date in some evidence, or `otherwise` if it has none.
int DayOfDate(const History& history, const std::string& date, int otherwise);

// Takes days out of the series that an episode moved. A change that passed is not learned as usual,
// and after one that was accepted the baseline starts again. Only an episode about one weekday may
// still be lasting.
void SetAside(const Episode& episode, std::span<Series> series);

}  // namespace hearth::alerting
