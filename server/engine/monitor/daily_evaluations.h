// Evaluates each monitored resident once per local date, from 06:00, and makes up missed dates.
// Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "server/derived/cohorts/cohorts.h"
#include "server/derived/day_summaries.h"
#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
class Registry;
}  // namespace prometheus

namespace hearth::server {

class DailyEvaluations {
 public:
  DailyEvaluations(const Clock& clock, Store& store, const Residents& residents,
                   DaySummaries& summaries, const AlertBook& alerts, AlertDesk& desk,
                   StatusBoard& board, prometheus::Registry& metrics);

  void TurnOff(std::set<std::string> detectors) { detectors_off_ = std::move(detectors); }
  // Evaluates at a low priority from now on, so that safety rounds, ingest and views go first.
  void GiveWay() { gives_way_ = true; }

  // Runs what is due at `now`, until `stop` says so. A resident whose evaluation fails is tried
  // again later, and the others go on; the first failure is returned.
  absl::Status RunDue(absl::Time now, const std::function<bool()>& stop);

 private:
  struct Turn {
    absl::Time NextTry() const { return retry.value_or(due); }

    HomePtr home;
    absl::CivilDay date;
    absl::Time due;
    std::optional<absl::Time> retry;  // After a failure.
  };
  struct Outcome;

  Turn TurnOf(const HomePtr& home, absl::Time now) const;
  void Schedule(absl::Time now);
  void FindNextDue();
  absl::Status Evaluate(const Turn& turn, Outcome& outcome);
  absl::Status Record(const Turn& turn, const Outcome& outcome);
  absl::Status Run(std::span<Turn* const> turns, absl::Time now);

  const Clock& clock_;
  const Store& store_;
  const Residents& residents_;
  DaySummaries& summaries_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  StatusBoard& board_;
  Cohorts cohorts_;
  std::set<std::string> detectors_off_;
  bool gives_way_ = false;
  std::map<std::string, Turn> turns_;  // Each resident's next.
  uint64_t residents_version_ = 0;
  absl::Time last_run_ = absl::InfinitePast();
  absl::Time next_due_ = absl::InfiniteFuture();

  prometheus::Histogram& duration_;
  prometheus::Counter& failures_;
  prometheus::Gauge& last_;
  prometheus::Gauge& next_;
};

}  // namespace hearth::server
