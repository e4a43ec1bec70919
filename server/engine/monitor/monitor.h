// Schedules the daily evaluations, the safety rounds and the end of snoozes, live or in a replay.
#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "server/engine/monitor/daily_evaluations.h"
#include "server/engine/monitor/replay.h"
#include "server/engine/monitor/safety_rounds.h"

namespace hearth::server {

class Monitor {
 public:
  Monitor(const Clock& clock, const Residents& residents, const AlertBook& alerts, AlertDesk& desk,
          StatusBoard& board, DailyEvaluations& evaluations, SafetyRounds& rounds)
      : clock_(clock),
        residents_(residents),
        alerts_(alerts),
        desk_(desk),
        board_(board),
        evaluations_(evaluations),
        rounds_(rounds) {}

  // Follows the clock on threads of its own, until it is destroyed. Use this, or the calls below.
  void Start();

  // Does everything that is due at the clock's time.
  absl::Status Step();

  // Monitors every resident from their first event, and steps `clock`, which is the monitor's own,
  // through to the end.
  absl::Status Run(const Replay& replay, SimulatedClock& clock, const EventLog& events,
                   HomeWriter& writer);

 private:
  absl::Status StepChecks(absl::Time now);
  absl::Status EndAlertsFromAhead(absl::Time now);
  absl::Status WakeSnoozed(absl::Time now);

  const Clock& clock_;
  const Residents& residents_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  StatusBoard& board_;
  DailyEvaluations& evaluations_;
  SafetyRounds& rounds_;
  absl::Time first_round_ = absl::InfinitePast();
  absl::Time last_round_ = absl::InfinitePast();
  std::optional<absl::Time> last_step_;
  // Two, so that a long morning does not hold up the safety checks.
  std::jthread evaluation_thread_;
  std::jthread check_thread_;
};

}  // namespace hearth::server
