// The few facts about each resident that triage needs, kept in memory. Thread-safe.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hearth/v1/stored.pb.h"
#include "server/app/backend.h"

namespace hearth::server {

struct Sighting {
  absl::Time last_event = absl::InfinitePast();
  std::optional<Event> last_activation;
  // As in Progress.
  std::optional<absl::CivilDay> evaluated_date;
  int observed_days = 0;
  std::vector<int> recent_activations;
  bool evaluation_failed = false;
};

class Sightings {
 public:
  // Reads everything anew, as of the clock's time.
  absl::Status Load(const Backend& backend);

  void NoteEvents(const Days::Arrival& arrival);
  void NoteProgress(const std::string& resident, const v1::Progress& progress);
  void NoteFailure(const std::string& resident);
  void Forget(const std::string& resident);

  Sighting Of(const std::string& resident) const;

 private:
  absl::Status Load(const Backend& backend, const std::string& resident);

  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, Sighting> sightings_;
};

Key ProgressKey(std::string_view resident);

}  // namespace hearth::server
