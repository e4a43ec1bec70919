// What may be stored as a resident.
#pragma once

#include "absl/status/status.h"
#include "hearth/v1/resident.pb.h"
#include "home/devices/consent.h"
#include "home/devices/event_limits.h"

namespace hearth::server {

absl::Status CheckSensorCount(size_t count);

// Checks everything but the zone.
// `before` is the resident as stored, and is empty for a new one.
absl::Status CheckResident(const v1::Resident& resident, const v1::Resident& before);

}  // namespace hearth::server
