// How delivery is going, for the log, the metrics and the API. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/synchronization/mutex.h"
#include "alerting/routing/config.h"
#include "base/clock.h"
#include "hearth/v1/delivery.pb.h"
#include "hearth/v1/resident.pb.h"
#include "server/engine/channels/transport.h"
#include "server/engine/delivery/family_ties.h"
#include "server/records/people/staff_book.h"
#include "server/records/residents.h"

namespace prometheus {
class Registry;
}

namespace hearth::server {

class DeliveryHealth {
 public:
  struct Backlog {
    int waiting = 0;
    int retrying = 0;
    // A transfer has had no answer for long.
    bool is_stalled = false;
  };
  // Only the recipients that have one.
  using Backlogs = std::map<const alerting::Recipient*, Backlog>;

  DeliveryHealth(const Clock& clock, const Residents& residents, const StaffBook& staff,
                 const FamilyTies& ties, const alerting::DeliveryConfig& config,
                 prometheus::Registry& metrics);
  ~DeliveryHealth();

  void NoteAttempt(const alerting::Recipient& to, const SendResult& result);
  // For one who was not tried, since it would have gone this way.
  void NoteFailing(const alerting::Recipient& to, const SendResult& result);
  void SetBacklogs(Backlogs backlogs, int unrouted_alerts);

  const alerting::DeliveryConfig& config() const { return config_; }
  v1::Recipient Describe(const alerting::Recipient& recipient) const;
  v1::DeliveryHealth Summary() const;
  // Logs what is wrong with the routes, without naming anyone.
  void WarnOfRoutes() const;

 private:
  struct Metrics;
  struct LastAttempts {
    absl::Time success = absl::InfinitePast();
    absl::Time failure = absl::InfinitePast();
    std::string error;
  };
  std::set<const alerting::Recipient*> Failing() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Backlog Total() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  const Residents& residents_;
  const StaffBook& staff_;
  const FamilyTies& ties_;
  const alerting::DeliveryConfig& config_;
  const std::unique_ptr<Metrics> metrics_;

  mutable absl::Mutex mutex_;
  std::map<const alerting::Recipient*, LastAttempts> attempts_ ABSL_GUARDED_BY(mutex_);
  std::set<const alerting::Recipient*> last_failed_ ABSL_GUARDED_BY(mutex_);
  Backlogs backlogs_ ABSL_GUARDED_BY(mutex_);
  int unrouted_alerts_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace hearth::server
