// Puts right what was recorded while the server's clock was wrong. Not thread-safe.
#pragma once

#include "server/engine/monitor/clock_jumps.h"
#include "server/engine/monitor/events_ahead.h"
#include "server/engine/monitor/safety_rounds.h"

namespace hearth::server {

class TimeMender {
 public:
  TimeMender(const Residents& residents, const EventLog& events, const AlertBook& alerts,
             HomeWriter& writer, AlertDesk& desk, StatusBoard& board, SafetyRounds& rounds)
      : residents_(residents),
        alerts_(alerts),
        writer_(writer),
        desk_(desk),
        board_(board),
        rounds_(rounds),
        events_ahead_(residents, events, writer, board, rounds) {}

  // The error is known, so the times that were read in the spell are moved to when they were.
  absl::Status Undo(const WrongSpell& spell, const ClockReading& clock);
  // After a start or a step back, when it is not known which time was wrong. Changes only what
  // would leave someone unwatched until its time came.
  absl::Status MendWhatLiesAhead(const ClockReading& clock);
  // Goes on with that, for events. Call it often.
  absl::Status MendEventsAhead(const ClockReading& clock) { return events_ahead_.Mend(clock); }

 private:
  absl::Status EditResidents(const std::function<bool(v1::Resident&)>& change);
  absl::Status MendAlerts(absl::Time now);

  const Residents& residents_;
  const AlertBook& alerts_;
  HomeWriter& writer_;
  AlertDesk& desk_;
  StatusBoard& board_;
  SafetyRounds& rounds_;
  EventsAhead events_ahead_;
};

}  // namespace hearth::server
