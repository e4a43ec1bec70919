// Keeps what is derived from each resident's record, and never what a change has outdated.
// Thread-safe.
//
// A reader notes the generation, computes unlocked, and offers the outcome to Keep. A writer holds
// the resident's ledger from staging what its change outdates until it has written it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "server/derived/outdating.h"
#include "server/derived/summary_cache.h"
#include "server/records/event_log.h"
#include "server/storage/store.h"

namespace hearth::server {

// The tables that hold what is derived from one resident, by date: that of a day, and the rest.
inline constexpr std::array kTablesOfDays = {Table::kDay, Table::kDayDetail, Table::kOutages};
inline constexpr Table kTableOfResults = Table::kAsOf;

class KeptData {
 public:
  struct Ledger {
    absl::Mutex mutex;
    // Rises whenever something that is being computed may have become untrue.
    uint64_t generation ABSL_GUARDED_BY(mutex) = 0;
    // These two save a write from reading the store. Nothing is kept of a later date.
    std::optional<absl::CivilDay> last_kept ABSL_GUARDED_BY(mutex);
    std::optional<EventLog::Tail> tail ABSL_GUARDED_BY(mutex);
  };

  explicit KeptData(Store& store) : store_(store) {}

  // For readers.
  uint64_t Generation(const std::string& resident);
  SummaryCache& cache() { return cache_; }
  // Writes `batch`, which holds nothing after `last`, and caches `summaries`, which end there.
  // Does neither if the generation has passed.
  void Keep(const std::string& resident, uint64_t generation, absl::CivilDay last,
            const Batch& batch, std::span<const SummarizedDay> summaries = {});

  // For writers. A ledger lasts as long as this object.
  Ledger& LedgerOf(const std::string& resident);
  // Nothing is kept after the date that this gives. It need not look before `from`.
  absl::StatusOr<absl::CivilDay> LastKept(const std::string& resident, absl::CivilDay from,
                                          Ledger& ledger) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(ledger.mutex);
  // Of what this node keeps.
  absl::Status StageDrop(const std::string& resident, const Outdated& outdated, Batch& batch);
  // The same on every node, for a change to the record.
  absl::Status StageOutdating(const std::string& resident, const Outdated& outdated, Batch& batch);

  // Adds to `batch` the deletion of all from before `date`. Call it when events are deleted.
  absl::Status StageDeletion(const std::string& resident, absl::CivilDay date, Batch& batch);

 private:
  Store& store_;
  SummaryCache cache_;
  absl::Mutex mutex_;
  absl::node_hash_map<std::string, Ledger> ledgers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
