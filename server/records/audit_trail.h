// Who viewed or changed what. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "base/clock.h"
#include "server/records/changes.h"
#include "server/records/residents.h"

namespace hearth::v1 {
class AuditEntry;
}

namespace hearth::server {

class AuditTrail {
 public:
  struct Visit {
    std::string caller;
    std::string method;
    std::vector<std::string> residents;  // Unknown ones are left out.
    std::string subject;
    absl::StatusCode outcome = absl::StatusCode::kOk;
    Changes changes;  // Left out if one of the residents has just been erased.
  };

  AuditTrail(const Clock& clock, Store& store, const Residents& residents)
      : clock_(clock), store_(store), residents_(residents) {}
  absl::Status Load();

  // Writes an entry, in place of an earlier one if given, and returns its number. Neither call
  // fails: on a full disk a coordinator must still see who needs help.
  uint64_t Record(const Visit& visit, std::optional<uint64_t> replaced = {});
  // Leaves out the residents whom the same caller visited in the same way in these ten minutes.
  void RecordOnce(Visit visit);

  // Visits entries from number `from` down, while `visit` returns true. With a resident, only
  // those about them.
  using Visitor = std::function<bool(uint64_t number, v1::AuditEntry& entry)>;
  absl::Status Read(const std::string& resident, uint64_t from, const Visitor& visit) const;
  // When the call with this number began, or later if the clock had been ahead.
  static absl::Time TimeOf(uint64_t number) {
    return absl::FromUnixMicros(static_cast<int64_t>(number));
  }

  // Adds to `batch` the entries about the resident, rewritten without them or what was changed.
  absl::Status StageErasure(const std::string& resident, Batch& batch) const;
  absl::Status StageDeletion(absl::Time before, Batch& batch) const;

 private:
  const Clock& clock_;
  Store& store_;
  const Residents& residents_;

  absl::Mutex mutex_;
  uint64_t last_number_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Time period_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_set<size_t> seen_in_period_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hearth::server
