// Day summaries and whatever else is derived from a resident's events. Each is computed when first
// asked for, stored once its day is over, and dropped when a late event or an edit outdates it.
// Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "home/days/history.h"
#include "server/derived/summary_cache.h"
#include "server/records/event_log.h"
#include "server/records/residents.h"

namespace hearth::server {

class Days {
 public:
  // The longest span that one call may ask for: ten years.
  static constexpr int kMostDays = 3660;

  Days(const Clock& clock, Store& store, Residents& residents, const EventLog& events);
  ~Days();

  // Reads a date from a request. Empty means the date of the resident's latest event, or today if
  // there is none.
  absl::StatusOr<absl::CivilDay> DateOrLatest(const HomePtr& home, std::string_view date) const;

  // The `count` days up to and including `last`, as they were known the morning after. Days before
  // the first event are left out, so there may be none.
  absl::StatusOr<History> AsOf(const HomePtr& home, absl::CivilDay last, int count = kBaselineDays);

  // What the daily evaluation of `date` sees: nothing from its 06:00 on.
  absl::StatusOr<History> ForEvaluation(const HomePtr& home, absl::CivilDay date);

  // Fills `result` from the store, or by `compute`, which may read the resident's days up to
  // `last`.
  absl::Status Memoize(const HomePtr& home, absl::CivilDay last, std::string_view name,
                       google::protobuf::MessageLite& result,
                       const std::function<absl::Status()>& compute);

  struct Arrival {
    HomePtr home;
    std::vector<StoredEvent> events;
  };
  // Stores the events of distinct residents in one write, which the caller must sync, and leaves
  // only the new ones in each arrival, in order.
  absl::Status Append(std::vector<Arrival>& arrivals);

  // Adds to `batch` the deletion of the resident's events and derived data from before `date`, and
  // returns the number of days with events.
  absl::StatusOr<int> StageDeletion(const std::string& resident, absl::CivilDay date, Batch& batch);
  // Deletes what Memoize has kept as of dates over five weeks ago, which are seldom asked for
  // again.
  absl::Status DropOldResults();

 private:
  struct Guard;
  struct Guards;
  Guard& GuardOf(const std::string& resident) const;
  absl::Time KnownUntil(const Home& home, absl::CivilDay last) const;
  absl::StatusOr<absl::Time> ObservedUntil(const Home& home, absl::CivilDay last) const;
  absl::StatusOr<History> Read(const HomePtr& home, absl::CivilDay last, int count,
                               absl::Time known_until, absl::Time observed_until);
  absl::Status Fill(const std::string& resident, absl::CivilDay first, absl::Time known_until,
                    std::span<SummaryPtr> summaries);
  void Keep(Guard& guard, const std::string& resident, absl::CivilDay last, const Batch& batch);
  absl::StatusOr<absl::CivilDay> ReadLastDerived(const std::string& resident) const;
  absl::Status Drop(Table table, std::string_view resident, absl::CivilDay first,
                    absl::CivilDay last, Batch& batch) const;
  absl::Status WriteEdit(const Home& before, const Home& after, const Residents::Commit& commit);

  const Clock& clock_;
  Store& store_;
  const Residents& residents_;
  const EventLog& events_;
  SummaryCache cache_;
  const std::unique_ptr<Guards> guards_;
};

}  // namespace hearth::server
