// The rest of the fleet, for one resident's assessment. Thread-safe.
//
// A large fleet is stood for by a sample, which is the same from one request to the next. So no
// request reads more than a few hundred homes' days, or fits cohorts to more than kLargeFleet.
#pragma once

#include <vector>

#include "alerting/assessment/standing.h"
#include "server/derived/cohorts/model_cache.h"

namespace hearth::server {

class PeerFinder {
 public:
  static constexpr size_t kMostPeers = 200;

  PeerFinder(const Clock& clock, const Residents& residents, const EventLog& events,
             DaySummaries& summaries, KeptResults& results, const Profiles& profiles,
             CohortModelCache& models)
      : clock_(clock),
        residents_(residents),
        events_(events),
        summaries_(summaries),
        results_(results),
        profiles_(profiles),
        models_(models) {}

  // Over the `days` up to and including `last`.
  absl::StatusOr<alerting::Peers> Of(const HomePtr& home, absl::CivilDay last, int days) const;

 private:
  struct Sample {
    std::vector<HomePtr> homes;
    bool is_whole = true;
  };
  absl::StatusOr<Sample> HeardBeside(const HomePtr& home, const std::vector<HomePtr>& fleet,
                                     absl::CivilDay first, absl::CivilDay last) const;
  absl::StatusOr<std::vector<v1::MedianDay>> MedianDays(const std::vector<HomePtr>& homes,
                                                        absl::CivilDay last, int days) const;
  absl::StatusOr<CohortModelCache::Models> ModelsOf(std::vector<HomePtr> homes,
                                                    absl::CivilDay date) const;

  const Clock& clock_;
  const Residents& residents_;
  const EventLog& events_;
  DaySummaries& summaries_;
  KeptResults& results_;
  const Profiles& profiles_;
  CohortModelCache& models_;
};

}  // namespace hearth::server
