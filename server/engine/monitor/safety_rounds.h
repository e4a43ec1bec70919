// The timer behind the safety and equipment checks. Every five minutes it checks the fleet and each
// monitored home, and every minute the homes that had events. Only NoteEvents is thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/engine/monitor/watched_home.h"

namespace prometheus {
class Gauge;
}

namespace hearth::server {

class SafetyRounds {
 public:
  explicit SafetyRounds(Backend& backend);

  void NoteEvents(const Days::Arrival& arrival);

  // Gets some more homes ready for their first round.
  void Prepare(absl::Time now);

  // Runs the round of a whole minute. One home's failure stops no other; the first is returned.
  absl::Status Round(absl::Time minute);
  // The next minute whose round has anything to do, unless events arrive before it.
  absl::Time next_round() const { return next_round_; }

  // Checks the homes that were edited, or got events older than their last check.
  absl::Status Recheck(absl::Time now);

 private:
  // When a home was first and last disturbed since it was checked.
  struct Disturbance {
    absl::Time first;
    absl::Time last;
  };

  absl::Status CatchUp(absl::Time now);
  absl::Status FollowResidents(absl::Time now);
  void Learn(absl::Time now, size_t most);
  void Disturb(const std::string& resident, absl::Time now);
  absl::Status CheckFleet(absl::Time minute, std::span<const alerting::HomeWatch* const> watches);

  Backend& backend_;
  prometheus::Gauge& last_round_;

  std::mutex arrivals_mutex_;
  absl::flat_hash_map<std::string, absl::Time> arrivals_;  // Each resident's earliest new event.

  std::map<std::string, WatchedHome> homes_;
  std::map<std::string, Disturbance> disturbed_;
  uint64_t residents_version_ = 0;
  uint64_t alerts_revision_ = 0;
  absl::Time next_start_ = absl::InfiniteFuture();  // Of a resident's monitoring, in a replay.
  absl::Time last_full_round_ = absl::InfinitePast();
  absl::Time next_round_;
  alerting::FleetView fleet_;
};

}  // namespace hearth::server
