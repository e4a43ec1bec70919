// What may be stored as a resident, and the rules that other records share with that.
#pragma once

#include "absl/status/status.h"
#include "hearth/v1/resident.pb.h"
#include "home/devices/consent.h"
#include "home/devices/event_limits.h"

namespace hearth::server {

absl::Status CheckSensorCount(size_t count);

// Of a token or a member of staff.
absl::Status CheckTeamCount(int count);
absl::Status CheckNewTeam(const std::string& name);
absl::Status CheckConsent(const v1::Consent& consent);
absl::Status CheckWeekdays(const google::protobuf::RepeatedField<int32_t>& weekdays);
// Between 1970 and 2200.
bool IsPlausible(const google::protobuf::Timestamp& time);

// Checks everything but the zone.
// `before` is the resident as stored, and is empty for a new one.
absl::Status CheckResident(const v1::Resident& resident, const v1::Resident& before);

}  // namespace hearth::server
