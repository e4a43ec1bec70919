// Staff and teams, held in memory and written through to the store. Thread-safe.
//
//   const auto staffing = book.Now();
//   if (const v1::Team* team = staffing->Team(resident.team())) OnDuty(*team, now);
#pragma once

#include <functional>
#include <memory>

#include "absl/synchronization/mutex.h"
#include "alerting/people/staffing.h"
#include "server/storage/store.h"

namespace hearth::server {

class StaffBook {
 public:
  using Change = std::function<absl::Status(alerting::Staffing&)>;

  explicit StaffBook(Store& store) : store_(store) {}
  // With DATA_LOSS, it holds what could be read.
  absl::Status Load();

  // A snapshot: an edit makes a new one.
  std::shared_ptr<const alerting::Staffing> Now() const;

  // Stores what `change` leaves in one write, with a new etag on each record that differs. It
  // checks nothing.
  absl::StatusOr<std::shared_ptr<const alerting::Staffing>> Edit(const Change& change);

 private:
  std::shared_ptr<const alerting::Staffing> Publish(alerting::Staffing staffing);

  Store& store_;
  absl::Mutex edit_mutex_;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const alerting::Staffing> staffing_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<alerting::Staffing>();
};

}  // namespace hearth::server
