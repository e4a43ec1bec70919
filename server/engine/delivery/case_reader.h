// Gathers what delivery must know about an alert. Thread-safe.
#pragma once

#include "alerting/routing/case.h"
#include "base/clock.h"
#include "server/engine/delivery/family_ties.h"
#include "server/records/people/details_book.h"
#include "server/records/people/staff_book.h"

namespace hearth::server {

class CaseReader {
 public:
  CaseReader(const Clock& clock, const Residents& residents, const StaffBook& staff,
             const DetailsBook& details, const FamilyTies& ties,
             const alerting::DeliveryConfig& config)
      : clock_(clock),
        residents_(residents),
        staff_(staff),
        details_(details),
        ties_(ties),
        config_(config) {}

  alerting::Case CaseOf(v1::Alert alert) const;

 private:
  const Clock& clock_;
  const Residents& residents_;
  const StaffBook& staff_;
  const DetailsBook& details_;
  const FamilyTies& ties_;
  const alerting::DeliveryConfig& config_;
};

}  // namespace hearth::server
