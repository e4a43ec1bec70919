// What may be stored as a resident.
#pragma once

#include "absl/status/status.h"
#include "hearth/v1/resident.pb.h"
#include "home/devices/consent.h"
#include "home/devices/event_limits.h"

namespace hearth::server {

absl::Status CheckSensorCount(size_t count);

// Checks everything but the zone.
absl::Status CheckResident(const v1::Resident& resident);

}  // namespace hearth::server
