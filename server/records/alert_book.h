// Every alert, and the order in which they changed. Thread-safe.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/episodes/finding.h"
#include "base/clock.h"
#include "hearth/v1/resident.pb.h"
#include "server/storage/store.h"

namespace hearth::server {

// The outbox's view of the alerts.
class AlertListener {
 public:
  virtual ~AlertListener() = default;
  // Called for each new entry in an alert's history. What it adds to `batch` is written with the
  // alert. The book is locked, so it must not be called from here.
  virtual absl::Status Stage(const v1::Alert& alert, const v1::AlertEntry& entry, Batch& batch) = 0;
  // Called, with the book locked, for alerts that `batch` deletes. Adds the deletion of every
  // record about them. Written must follow, on the same thread, even after an error.
  virtual absl::Status StageRemoval(std::span<const std::string> alerts, Batch& batch) = 0;
  // Called, with the book still locked, once the write has succeeded or failed.
  virtual void Written(bool succeeded) = 0;
  // Fills in Alert.deliveries.
  virtual absl::Status Describe(v1::Alert& alert) const = 0;
};

absl::Status UnknownAlert(std::string_view id);

class AlertBook {
 public:
  AlertBook(const Clock& clock, Store& store) : clock_(clock), store_(store) {}
  absl::Status Load();
  // Call before any alert changes. The listener outlives the book's use.
  void SetListener(AlertListener& listener) { listener_ = &listener; }

  // Takes a detector's steps, and writes them together with `batch`. `resident` is null for the
  // fleet.
  absl::Status Apply(const v1::Resident* resident, std::span<const alerting::EpisodeStep> steps,
                     Batch batch = {});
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

  absl::StatusOr<v1::Alert> Get(std::string_view id) const;
  absl::Status AddDeliveries(v1::Alert& alert) const;

  // What is kept in memory of every alert, to choose among them without reading any.
  struct Brief {
    uint64_t number = 0;  // The id. Numbers rise with time.
    uint64_t revision = 0;
    std::string resident;
    std::string detector;
    v1::AlertCategory category;
    v1::AlertSeverity severity;
    v1::AlertState state;
    v1::AlertOutcome outcome;
    absl::Time raised_at;
    absl::Time ended_at;  // Infinitely far ahead while the episode lasts.
    absl::Time snoozed_until;
    std::string holder;  // See alerting::WhoHas.
  };
  // Visits from the newest down while `visit` returns true, and returns the latest revision. The
  // book is locked meanwhile.
  uint64_t VisitBriefs(const std::function<bool(const Brief&)>& visit) const;
  // The same for the alerts whose episodes last, oldest first. Every active alert is one.
  void VisitCurrent(const std::function<void(const Brief&)>& visit) const;

  // A resident's alerts (the fleet's, for none) whose episodes had not ended at `time`, oldest
  // first.
  absl::StatusOr<std::vector<v1::Alert>> Episodes(std::string_view resident, absl::Time time) const;

  // The numbers of the alerts that are snoozed until `time` or before.
  std::vector<uint64_t> SnoozedUntil(absl::Time time) const;

  uint64_t revision() const;
  // Up to `limit` alerts that changed after `revision`, in that order. Waits up to `patience` for
  // one.
  std::vector<Brief> ChangedAfter(uint64_t revision, size_t limit, absl::Duration patience) const;

 private:
  struct Draft;
  absl::Status Commit(std::span<Draft> drafts, Batch& batch);
  // Needs write_mutex_.
  absl::StatusOr<int> Delete(const std::function<bool(const Brief&)>& chosen, Batch& batch);
  // Needs index_mutex_.
  void Index(const v1::Alert& alert);

  const Clock& clock_;
  Store& store_;
  AlertListener* listener_ = nullptr;

  std::mutex write_mutex_;  // Held across a disk write, which readers need not wait for.
  mutable std::mutex index_mutex_;
  mutable std::condition_variable changed_;
  // Neither is used again after a deletion.
  uint64_t last_number_ = 0;
  uint64_t last_revision_ = 0;
  std::map<uint64_t, Brief> briefs_;
  std::map<uint64_t, const Brief*> by_revision_;
  std::map<uint64_t, const Brief*> current_;
  std::set<std::pair<absl::Time, uint64_t>> snoozed_;
  std::map<std::string, std::vector<const Brief*>, std::less<>> by_resident_;
};

}  // namespace hearth::server
