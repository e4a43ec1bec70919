// Puts right what was recorded while the server's clock was wrong. Not thread-safe.
#pragma once

#include "server/engine/monitor/clock_jumps.h"
#include "server/engine/monitor/safety_rounds.h"

namespace hearth::server {

class TimeMender {
 public:
  TimeMender(const Residents& residents, const AlertBook& alerts, HomeWriter& writer,
             AlertDesk& desk, StatusBoard& board, SafetyRounds& rounds)
      : residents_(residents),
        alerts_(alerts),
        writer_(writer),
        desk_(desk),
        board_(board),
        rounds_(rounds) {}

  // The error is known, so the times that were read in the spell are moved to when they were.
  absl::Status Undo(const WrongSpell& spell, absl::Time now);
  // After a start or a step back, when it is not known which time was wrong. Changes only what
  // would leave someone unwatched until its time came.
  absl::Status MendWhatLiesAhead(absl::Time now);

 private:
  absl::Status EditResidents(const std::function<bool(v1::Resident&)>& change);
  absl::Status MendAlerts(absl::Time now);

  const Residents& residents_;
  const AlertBook& alerts_;
  HomeWriter& writer_;
  AlertDesk& desk_;
  StatusBoard& board_;
  SafetyRounds& rounds_;
};

}  // namespace hearth::server
