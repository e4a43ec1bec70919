// Keeps a standby's derived data ready for a takeover: drops what the active node's writes outdate,
// and computes each home's again, then and every morning. Not thread-safe.
#pragma once

#include <map>
#include <stop_token>
#include <string>

#include "alerting/watch/pause_model.h"
#include "base/clock.h"
#include "server/storage/postgres/follower.h"

namespace hearth::server {

class Warmer {
 public:
  Warmer(const Clock& clock, Follower& follower, const alerting::GeneralModels& general)
      : clock_(clock), follower_(follower), general_(general) {}

  // Afterwards nothing is kept that the record has outdated. For `known`, see Follower::Follow.
  absl::Status Follow(int64_t known = 0);
  // Computes for about a second, or until no home is cold. Call Follow before each.
  absl::Status WarmSome(const std::stop_token& stop);

  int CountCold() const;

 private:
  absl::Time Now() const { return std::min(clock_.Now(), horizon_); }
  // Returns when the home is next due.
  absl::StatusOr<absl::Time> Warm(const std::string& id, Store& store) const;

  const Clock& clock_;
  Follower& follower_;
  const alerting::GeneralModels& general_;
  absl::Time horizon_;
  bool has_listed_ = false;
  bool can_read_ = false;  // Not a record of an older format.
  std::map<std::string, absl::Time> due_;
  std::string last_warmed_;
};

}  // namespace hearth::server
