// The fleet's cohort models as of a date. They are fitted again only if a profile differs. A small
// fleet's profiles are read for every request. A large one's are read when a resident has come or
// gone, and otherwise at most every ten minutes. Thread-safe.
#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/derived/cohorts/fleet_model.h"

namespace hearth::server {

class CohortModelCache {
 public:
  using Models = std::shared_ptr<const std::vector<FleetModel>>;

  CohortModelCache(const Clock& clock, const Residents& residents, const Profiles& profiles)
      : clock_(clock), residents_(residents), profiles_(profiles) {}

  // Fits the latest models ahead of the first request, unless the fleet is so large that doing it
  // unasked would be a waste.
  void FitAhead();

  // The arguments are as in the API's requests.
  absl::StatusOr<Models> All(std::string_view date, int cohort_count);
  // FAILED_PRECONDITION for a model that is unavailable.
  absl::StatusOr<std::shared_ptr<const FleetModel>> One(std::string_view model,
                                                        std::string_view date, int cohort_count);

 private:
  struct Entry {
    // The request and the residents that it last answered, and when their profiles were read.
    size_t question;
    absl::Time read_time;
    size_t fingerprint;
    Models models;
  };

  const Clock& clock_;
  const Residents& residents_;
  const Profiles& profiles_;
  // Held throughout, so that a page's several requests share one fit and one fleet's memory.
  absl::Mutex mutex_;
  std::deque<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // The last read first.
};

}  // namespace hearth::server
