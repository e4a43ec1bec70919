// The few facts about each resident that triage needs, kept in memory. Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "hearth/v1/stored.pb.h"
#include "server/derived/home_writer.h"

namespace hearth::server {

struct ResidentStatus {
  absl::Time last_event = absl::InfinitePast();
  std::optional<Event> last_activation;
  // As in Progress.
  std::optional<absl::CivilDay> evaluated_date;
  int observed_days = 0;
  std::vector<int> recent_activations;
  bool evaluation_failed = false;
};

class StatusBoard {
 public:
  StatusBoard(const Clock& clock, const Store& store, const Residents& residents,
              const EventLog& events)
      : clock_(clock), store_(store), residents_(residents), events_(events) {}

  // Reads everything anew, as of the clock's time.
  absl::Status Load();

  void NoteEvents(const Arrival& arrival);
  void NoteProgress(const std::string& resident, const v1::Progress& progress);
  void NoteFailure(const std::string& resident);
  void Forget(const std::string& resident);

  ResidentStatus Of(const std::string& resident) const;

 private:
  absl::Status Load(const std::string& resident);

  const Clock& clock_;
  const Store& store_;
  const Residents& residents_;
  const EventLog& events_;

  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, ResidentStatus> statuses_ ABSL_GUARDED_BY(mutex_);
};

Key ProgressKey(std::string_view resident);

}  // namespace hearth::server
