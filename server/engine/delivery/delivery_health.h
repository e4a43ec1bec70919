// How delivery is going, for the log, the metrics and the API. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "alerting/routing/config.h"
#include "hearth/v1/delivery.pb.h"
#include "hearth/v1/resident.pb.h"
#include "server/app/backend.h"

namespace hearth::server {

class DeliveryHealth {
 public:
  struct Backlog {
    int waiting = 0;
    int retrying = 0;
  };
  // Only the recipients that have one.
  using Backlogs = std::map<const alerting::Recipient*, Backlog>;

  DeliveryHealth(const Backend& backend, const alerting::DeliveryConfig& config);
  ~DeliveryHealth();

  // `error` is empty on success.
  void NoteAttempt(const alerting::Recipient& to, const std::string& error);
  void SetBacklogs(Backlogs backlogs, int unrouted_alerts);

  v1::Recipient Describe(const alerting::Recipient& recipient) const;
  v1::DeliveryHealth Summary() const;

 private:
  struct Metrics;
  struct LastAttempts {
    absl::Time success = absl::InfinitePast();
    absl::Time failure = absl::InfinitePast();
    std::string error;
  };
  // These need the lock.
  std::set<const alerting::Recipient*> Failing() const;
  Backlog Total() const;

  const Backend backend_;
  const alerting::DeliveryConfig& config_;
  const std::unique_ptr<Metrics> metrics_;

  mutable std::mutex mutex_;
  std::map<const alerting::Recipient*, LastAttempts> attempts_;
  std::set<const alerting::Recipient*> last_failed_;
  Backlogs backlogs_;
  int unrouted_alerts_ = 0;
};

}  // namespace hearth::server
