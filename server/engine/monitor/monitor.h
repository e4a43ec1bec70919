// Schedules the daily evaluations, the safety rounds and the end of snoozes, live or in a replay.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "server/engine/monitor/daily_evaluations.h"
#include "server/engine/monitor/hub_checks.h"
#include "server/engine/monitor/replay.h"
#include "server/engine/monitor/safety_rounds.h"
#include "server/engine/monitor/time_mender.h"

namespace hearth::server {

class Monitor {
 public:
  Monitor(ClockJumps& clock, const Residents& residents, const AlertBook& alerts, AlertDesk& desk,
          StatusBoard& board, DailyEvaluations& evaluations, SafetyRounds& rounds, HubChecks& hubs,
          TimeMender& mender)
      : clock_(clock),
        residents_(residents),
        alerts_(alerts),
        desk_(desk),
        board_(board),
        evaluations_(evaluations),
        rounds_(rounds),
        hubs_(hubs),
        mender_(mender) {}

  // Follows the clock on threads of its own, until it is destroyed. Use this, or the calls below.
  void Start();
  // Whether a round has been through every home since then. Thread-safe.
  bool has_run_round() const { return has_run_round_; }

  // Does everything that is due at the clock's time. Just after a jump, nothing is.
  absl::Status Step();

  // Monitors every resident from their first event, and steps `clock`, which is the monitor's own,
  // through to the end.
  absl::Status Run(const Replay& replay, SimulatedClock& clock, const EventLog& events,
                   HomeWriter& writer);

 private:
  absl::Status StepEvaluations(const std::function<bool()>& stop);
  absl::Status StepChecks();
  absl::Status StepRounds(const ClockReading& clock);
  absl::Status WakeSnoozed(absl::Time now);
  absl::Status ReturnLeftAlerts(absl::Time now);
  absl::StatusOr<absl::Time> EndOfSilence(absl::Time now, absl::Time until,
                                          const EventLog& events) const;

  ClockJumps& clock_;
  const Residents& residents_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  StatusBoard& board_;
  DailyEvaluations& evaluations_;
  SafetyRounds& rounds_;
  HubChecks& hubs_;
  TimeMender& mender_;
  // Whether stored times may be later than the clock's.
  bool may_be_ahead_ = true;
  absl::Time first_round_ = absl::InfinitePast();
  // Whether the wait for `first_round_` is that of a start, during which rounds do run.
  bool is_starting_ = false;
  std::atomic<bool> has_run_round_ = false;
  absl::Time last_round_ = absl::InfinitePast();
  std::optional<absl::Time> last_step_;
  // Two, so that a long morning does not hold up the safety checks.
  std::jthread evaluation_thread_;
  std::jthread check_thread_;
};

}  // namespace hearth::server
