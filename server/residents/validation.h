// What may be stored as a resident.
#pragma once

#include "absl/status/status.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {

inline constexpr int kMostSensors = 1000;

absl::Status CheckSensorCount(size_t count);

inline bool HasWithdrawnConsent(const v1::Resident& resident) {
  return !resident.consents().empty() &&
         resident.consents().rbegin()->state() == v1::CONSENT_STATE_WITHDRAWN;
}

// Checks everything but the zone.
absl::Status CheckResident(const v1::Resident& resident);

}  // namespace hearth::server
