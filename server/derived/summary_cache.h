// The finished day summaries of the residents who were read last, from the second time on: a pass
// over a whole fleet never comes back for them. Thread-safe.
#pragma once

#include <list>
#include <map>
#include <span>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/civil_time.h"
#include "home/days/summary.h"

namespace hearth::server {

// Spans hold consecutive dates from `first`.
class SummaryCache {
 public:
  // Fills in those that it has.
  void Get(const std::string& resident, absl::CivilDay first, std::span<SummarizedDay> summaries);
  void Put(const std::string& resident, absl::CivilDay first,
           std::span<const SummarizedDay> summaries);
  void Forget(const std::string& resident);

 private:
  struct Entry {
    std::string resident;
    int64_t reads = 0;
    std::map<absl::CivilDay, SummarizedDay> days;
  };
  // Moves the resident's entry to the front, and makes it if there is none.
  Entry& Touch(const std::string& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
