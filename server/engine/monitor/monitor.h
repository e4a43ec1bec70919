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
  Monitor(Backend& backend, Sightings& sightings);

  // Thread-safe.
  void NoteEvents(const Days::Arrival& arrival) { rounds_.NoteEvents(arrival); }

  // Follows the clock on threads of its own, until it is destroyed. Use this, or the calls below.
  void Start();

  // Does everything that is due at the clock's time.
  absl::Status Step();

  // Monitors every resident from their first event, and steps `clock`, which is the backend's,
  // through to the end.
  absl::Status Run(const Replay& replay, SimulatedClock& clock);

 private:
  absl::Status StepChecks(absl::Time now);
  absl::Status EndAlertsFromAhead(absl::Time now);
  absl::Status WakeSnoozed(absl::Time now);

  Backend& backend_;
  Sightings& sightings_;
  DailyEvaluations evaluations_;
  SafetyRounds rounds_;
  absl::Time first_round_ = absl::InfinitePast();
  absl::Time last_round_ = absl::InfinitePast();
  std::optional<absl::Time> last_step_;
  // Two, so that a long morning does not hold up the safety checks.
  std::jthread evaluation_thread_;
  std::jthread check_thread_;
};

}  // namespace hearth::server
