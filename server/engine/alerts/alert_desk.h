// Makes every change to an alert, and sees that the right people hear of it. Thread-safe.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "alerting/episodes/finding.h"
#include "base/clock.h"
#include "server/engine/alerts/response_metrics.h"
#include "server/engine/alerts/soundings.h"
#include "server/engine/delivery/outbox.h"
#include "server/records/alert_book.h"
#include "server/records/residents.h"

namespace hearth::server {

class AlertDesk {
 public:
  AlertDesk(const Clock& clock, Store& store, AlertBook& book, Outbox& outbox,
            prometheus::Registry& metrics)
      : clock_(clock), store_(store), book_(book), outbox_(outbox), responses_(metrics) {}

  // Until this is called, changes cause no messages: a replay of the past notifies nobody.
  void StartNotifying();

  // Takes a detector's steps, and writes them together with `batch`. `resident` is null for the
  // fleet.
  absl::Status Report(const v1::Resident* resident, std::span<const alerting::EpisodeStep> steps,
                      Batch batch = {});
  // Raises an alert for each alarm, or adds to its open one if that has been heard of within
  // `same_within`, and writes them together with `batch`. Without alarms the write is not synced.
  absl::Status SoundAlarms(std::span<const Soundings> soundings, Batch& batch,
                           absl::Duration same_within = absl::InfiniteDuration());
  // Ends a resident's lasting episodes: those of one category, or all if it is unspecified.
  absl::Status EndEpisodes(const v1::Resident& resident, v1::AlertCategory category,
                           const std::string& reason);
  // Runs `edit` on the alert and stores it, if its history grew.
  absl::StatusOr<v1::Alert> Edit(std::string_view id,
                                 const std::function<absl::Status(v1::Alert&)>& edit);

  // These two write `batch` together with their deletions. The first deletes a resident's alerts,
  // takes their home out of those about the fleet, and returns the number deleted.
  absl::StatusOr<int> Erase(const std::string& resident, Batch& batch);
  absl::Status DeleteEnded(absl::Time before, Batch& batch);

 private:
  // An alert being changed. Entries from `known_entries` on are new.
  struct Draft {
    v1::Alert alert;
    int known_entries = 0;
  };

  absl::StatusOr<Draft> DraftOf(std::string_view id) const;
  absl::Status AddSteps(const v1::Resident* resident, std::span<const alerting::EpisodeStep> steps,
                        absl::Time now, std::vector<Draft>& drafts) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Commit(std::span<Draft> drafts, Batch& batch) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<int> Delete(const std::function<bool(const AlertBook::Brief&)>& chosen,
                             Batch& batch, const std::string& erased_resident = "")
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  Store& store_;
  AlertBook& book_;
  Outbox& outbox_;
  const ResponseMetrics responses_;
  absl::Mutex mutex_;  // Held from reading an alert until its change is written.
  bool notifies_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace hearth::server
