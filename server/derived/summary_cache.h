// The finished day summaries of the residents who were read last. Thread-safe.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/civil_time.h"
#include "hearth/v1/day.pb.h"

namespace hearth::server {

using SummaryPtr = std::shared_ptr<const v1::DaySummary>;

// Spans hold consecutive dates from `first`.
class SummaryCache {
 public:
  // Fills in those that it has.
  void Get(const std::string& resident, absl::CivilDay first, std::span<SummaryPtr> summaries);
  void Put(const std::string& resident, absl::CivilDay first,
           std::span<const SummaryPtr> summaries);
  void Forget(const std::string& resident);

 private:
  struct Entry {
    std::string resident;
    std::map<absl::CivilDay, SummaryPtr> days;
  };
  // Moves the resident's entry to the front, and makes it if there is none.
  Entry& Touch(const std::string& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
