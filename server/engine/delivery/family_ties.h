// Keeps a route to a relative or a resident with the person it was meant for, though it names only
// an id, which another may take after an erasure. Thread-safe.
//
// Such a recipient is tied to each resident on their routes as soon as both exist. An erasure
// deletes the resident's ties, and marks their recipients as parted. Those get no new tie unless
// the operator confirms it. A recipient is known by hashes of their name and of their address, so a
// change of either keeps the mark, and the mark holds nothing of the resident.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "alerting/routing/config.h"
#include "server/records/residents.h"

namespace hearth::server {

class FamilyTies {
 public:
  FamilyTies(Store& store, const Residents& residents, const alerting::DeliveryConfig& config);
  absl::Status Load();

  // Ties those who have been added since the last call.
  absl::Status TieNewResidents();
  // Returns the recipients who were barred from the resident, and no longer are.
  absl::StatusOr<alerting::Names> Confirm(const alerting::Route& route,
                                          const std::string& resident);
  // Writes `batch` together with the end of the resident's ties. They must be unknown already.
  absl::Status Erase(const std::string& resident, Batch& batch);

  // Those whom a route would tell of this resident, and who must not be told.
  alerting::Names BarredFrom(const std::string& resident) const;

 private:
  using Hashes = std::array<std::string, 2>;
  struct Family {
    std::map<std::string, Hashes> recipients;  // By name.
    std::set<std::string> ties;
  };
  bool IsBarred(const Hashes& recipient, const Family& family) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  // Ties each existing resident to the recipients that `chosen` picks.
  using Chosen = std::function<bool(const std::string& resident, const std::string& recipient,
                                    bool is_barred)>;
  absl::Status Tie(const Chosen& chosen) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  const Residents& residents_;
  mutable absl::Mutex mutex_;
  std::map<std::string, Family> families_ ABSL_GUARDED_BY(mutex_);  // By resident.
  std::set<std::string> parted_ ABSL_GUARDED_BY(mutex_);
  uint64_t tied_version_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hearth::server
