// The night model of the monitored residents, for the daily evaluation. Thread-safe.
//
// An evaluation sees only the model of an earlier round, so the order within a round is of no
// consequence. Profiles and the model are in the store, so a restart is of none either.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "alerting/behaviour/cohort_move.h"
#include "server/storage/store.h"

namespace hearth::server {

// The only record of a resident that Cohorts keeps.
Key NightProfileKey(std::string_view resident);

class Cohorts {
 public:
  explicit Cohorts(Store& store) : store_(store) {}

  // Records the resident's night profile, and places the 14 nights up to this morning, and up to
  // the same weekday of earlier weeks. All are placed by the one model, so a refit never looks like
  // a move. Empty while there is no model.
  absl::StatusOr<std::vector<alerting::CohortPlacement>> Place(const History& history);

  // Fits the model again if a profile has a newer date than any that went into it, which happens
  // once a day. Call it between rounds of evaluations.
  absl::Status Refit(absl::Time now);

 private:
  struct Model;
  // Reads the store on first use.
  absl::Status Load() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  absl::Mutex mutex_;
  std::shared_ptr<const Model> model_ ABSL_GUARDED_BY(mutex_);
  absl::CivilDay newest_profile_ ABSL_GUARDED_BY(mutex_) = absl::CivilDay::min();
};

}  // namespace hearth::server
