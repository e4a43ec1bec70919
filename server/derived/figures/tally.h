// Adds homes and their alerts up into one row of the service's figures.
#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analytics/statistics/waits.h"
#include "hearth/v1/figures.pb.h"
#include "server/records/alert_book.h"

namespace hearth::server {

// What one resident adds to a month.
struct HomeMonth {
  std::vector<AlertBook::Brief> alerts;
  // The part of the month for which they have been monitored.
  double monitored_share = 0;
  // On the days that are over.
  size_t monitored_slots = 0;
  size_t seen_slots = 0;
};

// Not thread-safe.
class Tally {
 public:
  explicit Tally(absl::Time now) : now_(now) {}

  void Add(const HomeMonth& month, absl::TimeZone zone);
  void AddFleetAlert() { ++fleet_alerts_; }

  // All but the team's name.
  v1::Figures Figures();

 private:
  using Hours = std::array<int, 24>;
  struct Waits {
    std::vector<analytics::Wait> seconds;
    v1::Waits counts;
  };
  struct Responses {
    Waits to_acknowledge;
    Waits to_close;
  };

  void AddWait(const AlertBook::Brief& alert, absl::Time done_at, Waits& waits) const;
  static v1::Waits Summed(Waits& waits);

  absl::Time now_;
  int residents_ = 0;
  double resident_months_ = 0;
  size_t monitored_slots_ = 0;
  size_t seen_slots_ = 0;
  int fleet_alerts_ = 0;
  Hours hours_{};
  std::map<std::string, Hours> kinds_;
  std::map<std::pair<v1::AlertOutcome, v1::OutcomeReason>, int> outcomes_;
  // All together are under UNSPECIFIED.
  std::map<v1::AlertSeverity, Responses> responses_;
};

}  // namespace hearth::server
