// The timer behind the safety and equipment checks. Every five minutes it checks the fleet and each
// monitored home, and every minute the homes that had events. Only the Note calls are thread-safe.
#pragma once

#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "server/derived/home_writer.h"
#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/engine/asking/questioner.h"
#include "server/engine/monitor/unchecked_homes.h"
#include "server/engine/monitor/watch_keeper.h"

namespace prometheus {
class Gauge;
class Registry;
}  // namespace prometheus

namespace hearth::server {

class SafetyRounds {
 public:
  SafetyRounds(const Residents& residents, const EventLog& events, KeptHabits& habits,
               const AlertBook& alerts, AlertDesk& desk, Questioner& questioner, StatusBoard& board,
               prometheus::Registry& metrics);

  // Of events that were stored, and of those that were moved or removed.
  void NoteEvents(const Arrival& arrival) { Note(arrival, /*are_added=*/true); }
  void NoteChange(const Arrival& arrival) { Note(arrival, /*are_added=*/false); }
  // The home's hub has called, though the times of its events do not show it.
  void NoteHeard(const std::string& resident, absl::Time time);

  // The service has started. Until `hubs_due` a home that has not been heard since may only be
  // waiting to reconnect, so nothing is raised there but what was already so before the stop. From
  // now on, no round waits for more than a few homes' histories to be read.
  void GoLive(absl::Time hubs_due);
  // For a replay, which comes back to each home too soon for packing its watch to be worth it.
  void KeepAwake() { rests_ = false; }
  // Learns some more of the homes that are watched by a guess.
  void LearnMore(absl::Time now);

  // Runs a round, usually at a whole minute. One home's failure stops no other; the first is
  // returned.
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

  void Note(const Arrival& arrival, bool are_added);
  absl::Status CatchUp(absl::Time now);
  absl::Status FollowResidents(absl::Time now);
  absl::Status Follow(const HomePtr& home, bool is_start, absl::Time now);
  // A home that fails is tried again before its check.
  void AdvanceTogether(std::span<WatchKeeper* const> homes, absl::Time now, bool hurries = false);
  void Rest(WatchKeeper& home) const {
    if (rests_) home.Rest();
  }
  void Prepare(std::span<WatchKeeper* const> homes, absl::Time now);
  void Disturb(const std::string& resident, absl::Time now);
  // Returns `outcome`, once those who must know of it do.
  absl::Status Account(const WatchKeeper& home, absl::Status outcome, absl::Time now);
  absl::Status CheckHome(WatchKeeper& home, absl::Time now, bool is_awaited);
  absl::Status AskAhead(WatchKeeper& home, absl::Time now);
  absl::Status CheckFleet(absl::Time minute, std::span<const alerting::HomeWatch* const> watches);

  const Residents& residents_;
  const EventLog& events_;
  KeptHabits& habits_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  Questioner& questioner_;
  StatusBoard& board_;
  UncheckedHomes unchecked_;
  prometheus::Gauge& last_round_;
  prometheus::Gauge& unlearned_;

  absl::Mutex arrivals_mutex_;
  absl::flat_hash_map<std::string, EventNews> arrivals_ ABSL_GUARDED_BY(arrivals_mutex_);
  absl::flat_hash_map<std::string, absl::Time> heard_ ABSL_GUARDED_BY(arrivals_mutex_);

  std::map<std::string, WatchKeeper> homes_;
  std::map<std::string, Disturbance> disturbed_;
  uint64_t residents_version_ = 0;
  uint64_t alerts_revision_ = 0;
  absl::Time next_start_ = absl::InfiniteFuture();  // Of a resident's monitoring, in a replay.
  absl::Time last_full_round_ = absl::InfinitePast();
  absl::Time next_round_;
  bool is_live_ = false;
  bool rests_ = true;
  bool has_guesses_ = false;
  // See GoLive. The first is the time of the last event from before the start.
  absl::Time stopped_ = absl::InfinitePast();
  absl::Time hubs_due_ = absl::InfinitePast();
  alerting::FleetView fleet_;
};

}  // namespace hearth::server
