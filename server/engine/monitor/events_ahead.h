// Events that were stored while the server's clock was ahead lie in the future once it is right.
// Left there, they would count as movement when their time came. Not thread-safe.
//
// It may be the present clock that is wrong, and then all of the record may seem to lie ahead. So
// only the events of the next hour or so are touched, once the clock has held for half an hour.
// They are moved back by the clock's step. If that was not seen, their times are lost, and they go.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "server/derived/status_board.h"
#include "server/engine/monitor/clock_jumps.h"
#include "server/engine/monitor/safety_rounds.h"

namespace hearth::server {

class EventsAhead {
 public:
  EventsAhead(const Residents& residents, const EventLog& events, HomeWriter& writer,
              StatusBoard& board, SafetyRounds& rounds)
      : residents_(residents), events_(events), writer_(writer), board_(board), rounds_(rounds) {}

  // After a start or a step back, any home may have some.
  void Suspect(const ClockReading& clock);
  // Does a little of what is due. Call it often.
  absl::Status Mend(const ClockReading& clock);

 private:
  struct Look {
    std::string resident;
    absl::Time due = absl::InfinitePast();
    // What lay ahead at the last look.
    std::vector<StoredEvent> doubted;
  };

  absl::Status PutRight(const HomePtr& home, const std::vector<StoredEvent>& doubted);
  // Returns whether any event lies ahead, however far.
  absl::StatusOr<bool> LookAhead(absl::Time now, Look& look) const;

  const Residents& residents_;
  const EventLog& events_;
  HomeWriter& writer_;
  StatusBoard& board_;
  SafetyRounds& rounds_;

  std::deque<Look> looks_;  // The first is due first.
  // The reading at which they began. It has the step, if one was seen.
  ClockReading suspected_;
};

}  // namespace hearth::server
