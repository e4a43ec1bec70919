// The visits and trips that relatives tell of. Thread-safe.
//
// A relative's word never loosens a check: a trip with a wrong date would leave someone at home
// unwatched. It waits for one of the team to confirm it. Taking it back only restores the checks,
// so that needs nobody.
#pragma once

#include <string>

#include "absl/synchronization/mutex.h"
#include "server/derived/home_writer.h"
#include "server/engine/delivery/outbox.h"
#include "server/records/family/family_book.h"

namespace hearth::server {

class Plans {
 public:
  Plans(const Clock& clock, FamilyBook& families, HomeWriter& writer, const Residents& residents,
        const StaffBook& staff, Outbox& outbox)
      : clock_(clock),
        families_(families),
        writer_(writer),
        residents_(residents),
        staff_(staff),
        outbox_(outbox) {}

  // The team is sent word of it.
  absl::Status Tell(const v1::Token& relative, const v1::Plan& told);
  absl::Status Cancel(const v1::Token& relative, const std::string& id);
  absl::StatusOr<v1::Plan> Decide(const std::string& author, const v1::DecidePlanRequest& request);

 private:
  absl::StatusOr<v1::Plan> Find(const std::string& resident, const std::string& id) const;

  const Clock& clock_;
  FamilyBook& families_;
  HomeWriter& writer_;
  const Residents& residents_;
  const StaffBook& staff_;
  Outbox& outbox_;
  absl::Mutex mutex_;  // Held while a plan and its life event are changed.
};

}  // namespace hearth::server
