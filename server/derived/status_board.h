// The few facts about each resident that triage needs, kept in memory. Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "hearth/v1/stored.pb.h"
#include "server/derived/day_summaries.h"
#include "server/derived/home_writer.h"

namespace hearth::server {

// Why Hearth itself cannot vouch for a home.
struct Trouble {
  bool Any() const { return is_damaged || failing_since; }
  std::string Describe() const;

  bool is_damaged = false;  // Some of the resident's records. It lasts until the store is replaced.
  std::optional<absl::Time> failing_since;  // The safety checks.
};

struct ResidentStatus {
  Trouble trouble;
  // When the safety checks last ran to their end, since the server started.
  absl::Time last_checked = absl::InfinitePast();
  absl::Time last_event = absl::InfinitePast();
  // What the interpreter last said, and the resident's etag then. That is empty until it has
  // spoken.
  absl::Time last_movement = absl::InfinitePast();
  int last_sensor = -1;
  std::string interpreted_etag;
  // Whether events have come since that it has not seen.
  bool has_news = false;
  // As in Progress.
  std::optional<absl::CivilDay> evaluated_date;
  int observed_days = 0;
  std::vector<int> recent_activations;
  // Whether those two take in every event of their days. An import leaves them behind.
  bool days_are_counted = false;
  bool evaluation_failed = false;
};

class StatusBoard {
 public:
  StatusBoard(const Clock& clock, const Store& store, const Residents& residents,
              HomeWriter& writer, DaySummaries& summaries)
      : clock_(clock),
        store_(store),
        residents_(residents),
        writer_(writer),
        summaries_(summaries) {}

  // Reads everything anew, as of the clock's time.
  absl::Status Load();
  // The same for a resident whose history has changed.
  absl::Status Load(const std::string& resident);

  void NoteEvents(const Arrival& arrival);
  void NoteState(const Interpreter& interpreter);
  void NoteProgress(const std::string& resident, const v1::Progress& progress);
  void NoteFailure(const std::string& resident);
  void NoteDamage(const std::string& resident);
  // Takes the outcome of the safety checks.
  Trouble NoteCheck(const std::string& resident, const absl::Status& outcome, absl::Time now);
  void Forget(const std::string& resident);

  ResidentStatus Of(const std::string& resident) const;
  // The same, once the interpreter has seen any news or edit. If that fails, its etag is empty.
  ResidentStatus FreshOf(const HomePtr& home);
  // Counts the observed and the recent days again, ahead of the next evaluation.
  absl::Status CountDays(const HomePtr& home);

 private:
  absl::Status Read(const std::string& resident, bool history_has_changed);

  const Clock& clock_;
  const Store& store_;
  const Residents& residents_;
  HomeWriter& writer_;
  DaySummaries& summaries_;

  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, ResidentStatus> statuses_ ABSL_GUARDED_BY(mutex_);
};

Key ProgressKey(std::string_view resident);

// Notes what triage shows of the whole days before the history's last.
void NoteRecentDays(const History& history, v1::Progress& progress);

}  // namespace hearth::server
