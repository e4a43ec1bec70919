// The fleet's cohort models as of a date. The profiles are read every time, and the models are
// fitted again only if one differs, so an answer is never stale. Thread-safe.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "server/cohorts/fleet_model.h"

namespace hearth::server {

class CohortModelCache {
 public:
  using Models = std::shared_ptr<const std::vector<FleetModel>>;

  explicit CohortModelCache(const Backend& backend) : backend_(backend) {}

  // The arguments are as in the API's requests.
  absl::StatusOr<Models> All(std::string_view date, int cohort_count);
  // FAILED_PRECONDITION for a model that is unavailable.
  absl::StatusOr<std::shared_ptr<const FleetModel>> One(std::string_view model,
                                                        std::string_view date, int cohort_count);

 private:
  struct Entry {
    size_t fingerprint;
    Models models;
  };

  const Backend& backend_;
  // Held throughout, so that a page's several requests share one fit and one fleet's memory.
  std::mutex mutex_;
  std::deque<Entry> entries_;  // The newest first.
};

}  // namespace hearth::server
