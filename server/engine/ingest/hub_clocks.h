// Finds hubs whose clocks are wrong, and corrects their events' times. Thread-safe.
//
// A batch's lag is its time of arrival less the hub's time: the one that it states, or else that of
// its newest event. A backlog's lag shrinks as it is sent, and a wrong clock's stays the same.
// What is decided is kept with the resident, and depends only on an event's own time, so a batch
// that is sent again gets the same times again. Events that were still waiting at a hub when its
// clock changed may keep a wrong time.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "server/derived/status_board.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/engine/monitor/clock_jumps.h"
#include "server/engine/monitor/safety_rounds.h"

namespace hearth::server {

class HubClocks {
 public:
  // How a batch came.
  struct Sending {
    const std::string& sender;
    ClockReading clock;
    std::optional<absl::Time> stated_time;
  };

  HubClocks(HomeWriter& writer, AlertDesk& desk, StatusBoard& board, SafetyRounds& rounds)
      : writer_(writer), desk_(desk), board_(board), rounds_(rounds) {}

  // For a live batch with events. UNAVAILABLE while a stated time is in doubt.
  absl::Status Correct(const Sending& sending, Arrival& arrival);
  // Takes the events of that batch that were new.
  void NoteStored(const std::string& sender, const Arrival& arrival, absl::Time now);

 private:
  // A run of batches that agree on a lag which the hub's correction does not account for.
  struct Doubt {
    absl::Duration least_lag;
    absl::Time first_arrival;
    absl::Time last_arrival;
    absl::Time hub_time;
    int batches = 1;
    // What was stored meanwhile with the hub's own times, and is moved if they prove wrong.
    std::vector<StoredEvent> provisional;
    // The alarms among them that seemed too old to tell of.
    std::vector<StoredEvent> untold;
    // By the hub's clock, the end of what was stored meanwhile and stays where it is.
    absl::Time settled_until = absl::InfinitePast();
  };
  // The hub's clock as one batch shows it.
  struct Sample {
    absl::Time time;
    absl::Duration lag;
    absl::Duration shift;  // Of the correction that holds.
  };

  // Returns the doubt, once it is a certainty.
  std::optional<Doubt> Weigh(const Sending& sending, const Home& home, const Sample& sample);
  absl::Status Adopt(const Sending& sending, Doubt doubt, HomePtr& home);
  absl::Status RetireSilentSenders(const Sending& sending, HomePtr& home);
  absl::Status Record(const std::string& sender, absl::Duration shift, absl::Time hub_start,
                      absl::Time now, HomePtr& home);

  HomeWriter& writer_;
  AlertDesk& desk_;
  StatusBoard& board_;
  SafetyRounds& rounds_;

  absl::Mutex mutex_;
  // Both by resident and sender.
  using Hub = std::pair<std::string, std::string>;
  absl::flat_hash_map<Hub, Doubt> doubts_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Hub, absl::Time> wrong_and_last_heard_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
