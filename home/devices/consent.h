#pragma once

#include "hearth/v1/resident.pb.h"

namespace hearth {

inline bool HasWithdrawnConsent(const v1::Resident& resident) {
  return !resident.consents().empty() &&
         resident.consents().rbegin()->state() == v1::CONSENT_STATE_WITHDRAWN;
}

}  // namespace hearth
