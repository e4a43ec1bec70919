// Runs the checks as the monitor does: a new watch every morning, and a check every five minutes.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/watch/home_watch.h"

namespace hearth::alerting {

// Keeps alerts, and applies steps to them.
class AlertLog {
 public:
  void Apply(absl::Time now, const std::vector<EpisodeStep>& steps);

  // In the order in which they were raised.
  std::vector<v1::Alert> All() const;
  std::vector<v1::Alert> OfKind(std::string_view kind) const;
  std::vector<std::string> Kinds() const;
  const std::vector<v1::Alert>& ongoing() const { return ongoing_; }

 private:
  std::vector<v1::Alert> ongoing_;
  std::vector<v1::Alert> ended_;
};

class WatchedHome {
 public:
  // `events` may be in any order. Each is kept from the watch until its time has come.
  WatchedHome(Home home, std::vector<Event> events);

  // Observes what has happened by `now`, and renews the watch each morning.
  void Advance(absl::Time now);
  void Check(absl::Time now, const FleetView& fleet) {
    alerts.Apply(now, watch_->Check(now, fleet, alerts.ongoing()));
  }
  // The next Advance makes a new watch, as a restart or an edit does.
  void Restart() { watch_.reset(); }
  v1::Resident& Edit();

  HomeWatch& watch() { return *watch_; }
  const History& history() const { return history_; }

  AlertLog alerts;

 private:
  void Renew(absl::Time now);

  std::shared_ptr<Home> home_;
  std::vector<Event> events_;
  size_t next_event_ = 0;
  std::vector<std::shared_ptr<const v1::DaySummary>> finished_days_;
  History history_;
  std::unique_ptr<HomeWatch> watch_;
  absl::Time next_morning_;
};

struct WatchedFleet {
  void RunUntil(absl::Time end);

  absl::Time now;
  std::vector<WatchedHome> homes;
  AlertLog alerts;
};

}  // namespace hearth::alerting
