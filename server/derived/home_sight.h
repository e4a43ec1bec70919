// When each home could be seen, for many homes and days at once. Thread-safe.
//
// Day::in_view gives the same, but from whole summaries, which are a hundred times as large, and
// from today's events. So each kept summary has its outages kept apart as well.
#pragma once

#include <string>
#include <vector>

#include "server/derived/day_summaries.h"
#include "server/derived/status_board.h"

namespace hearth::server {

// Adds them to the batch that keeps the summary.
void StageOutages(const std::string& resident, absl::CivilDay date, const DaySummary& summary,
                  Batch& batch);

class HomeSight {
 public:
  HomeSight(const Clock& clock, const Store& store, DaySummaries& summaries,
            const StatusBoard& board)
      : clock_(clock), store_(store), summaries_(summaries), board_(board) {}

  // Day::in_view of each date from `first` to `last`, as far as the days that are over tell.
  // `last` is one of those. A home whose records are damaged or gone was not seen.
  absl::StatusOr<std::vector<SlotMask>> InView(const HomePtr& home, absl::CivilDay first,
                                               absl::CivilDay last);

 private:
  absl::StatusOr<History> Read(const HomePtr& home, absl::CivilDay first, absl::CivilDay last);

  const Clock& clock_;
  const Store& store_;
  DaySummaries& summaries_;
  const StatusBoard& board_;
};

}  // namespace hearth::server
