// Every alert, and the order in which they changed. AlertDesk makes the changes. Thread-safe.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "base/clock.h"
#include "hearth/v1/alert.pb.h"
#include "server/storage/store.h"

namespace hearth::server {

absl::Status UnknownAlert(std::string_view id);

// The one kind of alert that a resident can have before their monitoring starts.
inline constexpr std::string_view kHubNeverConnected = "HUB_NEVER_CONNECTED";

class AlertBook {
 public:
  AlertBook(const Clock& clock, const Store& store) : clock_(clock), store_(store) {}
  // Leaves out the alerts that are damaged.
  absl::Status Load();
  // The residents whom those were about.
  const std::set<std::string>& with_damage() const { return with_damage_; }

  // With any length of silence as of now.
  absl::StatusOr<v1::Alert> Get(std::string_view id) const;
  // Fills in Alert.deliveries.
  absl::Status AddDeliveries(v1::Alert& alert) const;

  // What is kept in memory of every alert, to choose among them without reading any.
  struct Brief {
    uint64_t number = 0;  // The id. Numbers rise with time.
    uint64_t revision = 0;
    std::string resident;
    std::string kind;
    std::string detector;
    bool is_alarm = false;
    v1::AlertCategory category;
    v1::AlertSeverity severity;
    v1::AlertState state;
    v1::AlertOutcome outcome;
    v1::OutcomeReason outcome_reason;
    absl::Time raised_at;
    // As in alerting::Response.
    absl::Time acknowledged_at;
    absl::Time closed_at;
    absl::Time ended_at;  // Infinitely far ahead while the episode lasts.
    absl::Time snoozed_until;
    std::string holder;  // See alerting::WhoHas.
    absl::Time changed_at;

    bool WaitsForSomeone() const {
      return state == v1::ALERT_STATE_OPEN && severity == v1::ALERT_SEVERITY_URGENT;
    }
  };
  // Visits from the newest down while `visit` returns true, and returns the latest revision. The
  // book is locked meanwhile.
  uint64_t VisitBriefs(const std::function<bool(const Brief&)>& visit) const;
  // The same for the alerts whose episodes last, oldest first. Every active alert is one.
  void VisitCurrent(const std::function<void(const Brief&)>& visit) const;

  v1::GetDetectorPrecisionResponse CountOutcomes(
      const std::function<bool(const Brief&)>& counts_in) const;

  // A resident's alerts (the fleet's, for none) whose episodes had not ended at `time`, oldest
  // first. Only those that are `wanted` are read.
  using Wanted = std::function<bool(const Brief&)>;
  absl::StatusOr<std::vector<v1::Alert>> Episodes(std::string_view resident, absl::Time time,
                                                  const Wanted& wanted = nullptr) const;
  // Alarms last until somebody closes them, so there can be many, and no check reads them.
  static bool IsNoAlarm(const Brief& brief) { return !brief.is_alarm; }

  // The numbers of the alerts that are snoozed until `time` or before.
  std::vector<uint64_t> SnoozedUntil(absl::Time time) const;

  uint64_t revision() const;
  // Up to `limit` alerts that changed after `revision`, in that order. Waits up to `patience` for
  // one.
  std::vector<Brief> ChangedAfter(uint64_t revision, size_t limit, absl::Duration patience) const;

  // The rest are for one writer at a time, who stages a change, writes it, and then notes it here.
  uint64_t last_number() const;
  static void Stage(const v1::Alert& alert, Batch& batch);
  void NoteWritten(const v1::Alert& alert);
  // Returns the ids of those chosen.
  std::set<std::string> StageDeletion(const std::function<bool(const Brief&)>& chosen,
                                      Batch& batch) const;
  void NoteDeleted(const std::set<std::string>& ids);
  // Keeps every number and revision so far, and `more`, from being used after the next Load.
  void StageHighest(uint64_t more, Batch& batch) const;

 private:
  absl::Status LoadByRoster();

  const Clock& clock_;
  const Store& store_;
  std::set<std::string> with_damage_;

  mutable absl::Mutex mutex_;
  // Neither is used again after a deletion.
  uint64_t last_number_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t last_revision_ ABSL_GUARDED_BY(mutex_) = 0;
  // Watchers wait on this. As conditions of the mutex, thousands of them would each be tested at
  // every unlock.
  std::promise<void> change_ ABSL_GUARDED_BY(mutex_);
  std::shared_future<void> next_change_ ABSL_GUARDED_BY(mutex_) = change_.get_future();
  std::map<uint64_t, Brief> briefs_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, const Brief*> by_revision_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, const Brief*> current_ ABSL_GUARDED_BY(mutex_);
  std::set<std::pair<absl::Time, uint64_t>> snoozed_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::vector<const Brief*>, std::less<>> by_resident_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
